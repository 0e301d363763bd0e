#include "gui/figure/pane_image.h"

#include <algorithm>

#include "gui/figure/colour_map.h"

namespace rfiscope::gui {
namespace {

constexpr int kLevels = 256;

/// Returns the texels that each pixel covers on one axis: all that start within it, or else the
/// one under its centre.
std::vector<Span> footprints(double origin, double per_pixel, int pixels, int texels) {
  std::vector<Span> spans(pixels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const double near = origin + per_pixel * pixel;
    const double far = origin + per_pixel * (pixel + 1);
    Span shown{static_cast<int>(std::floor((near + far) / 2)), 1};
    if (std::abs(per_pixel) > 1) {
      shown.first = static_cast<int>(std::ceil(std::min(near, far)));
      shown.count = static_cast<int>(std::ceil(std::max(near, far))) - shown.first;
    }
    spans[pixel] = shown.within({0, texels});
  }
  return spans;
}

QRgb tinted(QRgb under, QRgb over) {
  const auto mix = [&](int below, int above) {
    return (below * (255 - qAlpha(over)) + above * qAlpha(over) + 127) / 255;
  };
  return qRgb(mix(qRed(under), qRed(over)), mix(qGreen(under), qGreen(over)),
              mix(qBlue(under), qBlue(over)));
}

/// The values that one pixel stands for.
class Reduction {
 public:
  void add(float value) {
    if (count_++ == 0) first_ = value;
    greatest_ = value > greatest_ ? value : greatest_;
    sum_ += value;
  }

  double by(Downsampling rule) const {
    if (rule == Downsampling::maximum) return greatest_;
    return rule == Downsampling::mean ? sum_ / count_ : first_;
  }

 private:
  float first_ = 0;
  float greatest_ = -INFINITY;
  double sum_ = 0;
  int count_ = 0;
};

class PanePainter {
 public:
  PanePainter(const Pane& pane, const Texel* texels, Range limits, const Display& display)
      : pane_(pane), texels_(texels), low_(limits.low), gain_(kLevels / limits.width()) {
    const QImage& map = colour_map(pane.picture.tone, display.colours);
    for (int tint = 0; tint < std::ssize(kTintColours); ++tint) {
      tints_.push_back(tint_colour(tint, pane.picture, display).rgba());
      for (int level = 0; level < kLevels; ++level)
        colours_.push_back(tinted(map.pixel(level, 0), tints_.back()));
    }
  }

  QImage paint(const TexelMap& map) const {
    const Shape blocks = pane_.raster.grid.blocks;
    const QSize size = map.swapped ? map.pixels.size().transposed() : map.pixels.size();
    const std::vector<Span> rows =
        footprints(map.origin.y(), map.per_pixel.y(), size.height(), blocks.rows);
    const std::vector<Span> cols =
        footprints(map.origin.x(), map.per_pixel.x(), size.width(), blocks.cols);
    const std::vector<Span>& up = map.swapped ? cols : rows;
    const std::vector<Span>& across = map.swapped ? rows : cols;
    QImage image(map.pixels.size(), QImage::Format_RGB32);
    for (int y = 0; y < image.height(); ++y) {
      auto* line = reinterpret_cast<QRgb*>(image.scanLine(image.height() - 1 - y));
      const Span own = up[y];
      if (y > 0 && own == up[y - 1]) {
        std::memcpy(line, image.constScanLine(image.height() - y), image.bytesPerLine());
      } else if (pane_.picture.tone == Picture::Tone::composite) {
        paint_line(line, across, [&](Span span) {
          return map.swapped ? composite_colour(span, own) : composite_colour(own, span);
        });
      } else if (map.swapped) {
        paint_line(line, across, [&](Span span) { return plain_colour(span, own); });
      } else {
        paint_line(line, across, [&](Span span) { return plain_colour(own, span); });
      }
    }
    return image;
  }

 private:
  template <class Colour>
  static void paint_line(QRgb* line, std::span<const Span> cols, Colour colour) {
    for (std::size_t x = 0; x < cols.size(); ++x)
      line[x] = x > 0 && cols[x] == cols[x - 1] ? line[x - 1] : colour(cols[x]);
  }

  /// Calls `take` with the value of each valid texel, and returns their greatest tint, or -1.
  template <class Take>
  int for_valid(Span rows, Span cols, Take take) const {
    float tint = -1;
    for (int row = rows.first; row < rows.end(); ++row) {
      const Texel* line = texels_ + pane_.raster.grid.blocks.offset({row, 0});
      for (int col = cols.first; col < cols.end(); ++col) {
        if (line[col].tint < 0) continue;
        take(line[col].value);
        tint = line[col].tint > tint ? line[col].tint : tint;
      }
    }
    return static_cast<int>(tint);
  }

  int level_of(double value) const {
    const double level = (value - low_) * gain_;
    // In this order of comparisons, NaN gives 0.
    return level > 0 ? static_cast<int>(level < kLevels ? level : kLevels - 1) : 0;
  }

  QRgb plain_colour(Span rows, Span cols) const {
    Reduction values;
    const int tint = for_valid(rows, cols, [&](float value) { values.add(value); });
    return tint < 0 ? kInvalidRgb
                    : colours_[tint * kLevels + level_of(values.by(pane_.downsampling))];
  }

  /// A composite's values are the whole numbers 0xRRGGBB.
  QRgb composite_colour(Span rows, Span cols) const {
    Reduction red;
    Reduction green;
    Reduction blue;
    const int tint = for_valid(rows, cols, [&](float value) {
      const auto packed = static_cast<QRgb>(static_cast<int>(value));
      red.add(static_cast<float>(qRed(packed)));
      green.add(static_cast<float>(qGreen(packed)));
      blue.add(static_cast<float>(qBlue(packed)));
    });
    if (tint < 0) return kInvalidRgb;
    const auto level = [&](const Reduction& primary) {
      return level_of((primary.by(pane_.downsampling) + 0.5) / kLevels);
    };
    const QRgb colour = qRgb(level(red), level(green), level(blue));
    return tint == 0 ? colour : tinted(colour, tints_[tint]);
  }

  static inline const QRgb kInvalidRgb = kInvalidColour.rgb();

  const Pane& pane_;
  const Texel* texels_;
  double low_;
  double gain_;
  std::vector<QRgb> tints_;
  std::vector<QRgb> colours_;  ///< The colour map under each tint in turn.
};

}  // namespace

QImage pane_image(const Pane& pane, const Backend& backend, const TexelMap& map, Range limits,
                  const Display& display) {
  std::vector<Texel> copy;
  return PanePainter(pane, texels_on_host(pane.raster, backend, copy), limits, display).paint(map);
}

}  // namespace rfiscope::gui
