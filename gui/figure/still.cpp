#include "gui/figure/still.h"

#include <algorithm>
#include <cmath>

#include "gui/figure/colour_map.h"
#include "gui/figure/decorations.h"

namespace rfiscope::gui {
namespace {

/// The texels of one axis that a pixel shows, by the rule of shaders/pane.frag.
Span footprint(double origin, double per_pixel, int pixel, int texels) {
  const double near = origin + per_pixel * pixel;
  const double far = origin + per_pixel * (pixel + 1);
  Span shown{static_cast<int>(std::floor((near + far) / 2)), 1};
  if (std::abs(per_pixel) > 1) {
    shown.first = static_cast<int>(std::ceil(std::min(near, far)));
    shown.count = static_cast<int>(std::ceil(std::max(near, far))) - shown.first;
  }
  return shown.within({0, texels});
}

QRgb colour_of(const Pane& pane, std::span<const Texel> texels, Span rows, Span cols) {
  double value = 0;
  int found = 0;
  int tint = 0;
  for (int row = rows.first; row < rows.end(); ++row) {
    for (int col = cols.first; col < cols.end(); ++col) {
      const Texel texel = texels[pane.raster.grid.blocks.offset({row, col})];
      if (texel.tint < 0) continue;
      if (++found == 1) value = texel.value;
      if (pane.shrinking == Shrinking::maximum) value = std::max<double>(value, texel.value);
      if (pane.shrinking == Shrinking::mean) value += (texel.value - value) / found;
      tint = std::max(tint, static_cast<int>(texel.tint));
    }
  }
  if (found == 0) return kInvalidColour.rgb();
  const double share = std::clamp(pane.limits.share_of(value), 0.0, 1.0);
  const QRgb shown =
      colour_map(pane.picture.tone).pixel(std::min(static_cast<int>(share * 256), 255), 0);
  const QColor& colour = kTintColours.at(tint);
  const auto mix = [&](int under, int over) {
    return qRound(under + (over - under) * colour.alpha() / 255.0);
  };
  return qRgb(mix(qRed(shown), colour.red()), mix(qGreen(shown), colour.green()),
              mix(qBlue(shown), colour.blue()));
}

void paint_pane(const Pane& pane, const TexelMap& map, const Backend& backend, QImage& image) {
  const Shape blocks = pane.raster.grid.blocks;
  std::vector<Texel> texels(blocks.samples());
  backend.peek(texels.data(), pane.raster.texels.get(), texels.size() * sizeof(Texel));
  const QRect visible = map.pixels & image.rect();
  for (int y = visible.top(); y <= visible.bottom(); ++y) {
    for (int x = visible.left(); x <= visible.right(); ++x) {
      QPoint pixel(x - map.pixels.left(), map.pixels.bottom() - y);
      if (map.swapped) pixel = pixel.transposed();
      image.setPixel(
          x, y,
          colour_of(pane, texels,
                    footprint(map.origin.y(), map.per_pixel.y(), pixel.y(), blocks.rows),
                    footprint(map.origin.x(), map.per_pixel.x(), pixel.x(), blocks.cols)));
    }
  }
}

}  // namespace

QImage paint_still(const Figure& figure, const Backend& backend, const QPalette& palette,
                   double pixel_ratio) {
  QImage image = paint_decorations(figure, palette, pixel_ratio);
  for (int pane = 0; pane < figure.pane_count(); ++pane) {
    paint_pane(figure.frame().panes[pane], figure.texel_map(pane, pixel_ratio), backend, image);
  }
  return image;
}

}  // namespace rfiscope::gui
