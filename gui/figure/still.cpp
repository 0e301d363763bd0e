#include "gui/figure/still.h"

#include <QBuffer>
#include <QPdfWriter>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "gui/figure/layers.h"
#include "gui/figure/overlays.h"
#include "gui/figure/pane_image.h"
#include "gui/theme.h"

namespace rfiscope::gui {
namespace {

void paint_page(QPaintDevice& page, const Figure& figure, const QPalette& palette,
                double pixel_ratio) {
  QPainter painter(&page);
  painter.setRenderHint(QPainter::LosslessImageRendering);
  painter.fillRect(QRect({}, figure.look().size), palette.color(QPalette::Base));
  for (const Layer& layer : layers_of(figure)) layer.paint(painter, figure, palette);
  const Frame& frame = figure.frame();
  for (const int pane : figure.shown_panes()) {
    painter.drawImage(figure.pane(pane), pane_image(frame.panes[pane], *frame.backend,
                                                    figure.texel_map(pane, pixel_ratio),
                                                    figure.limits(pane), figure.display()));
  }
  paint_overlays(painter, figure, palette);
}

std::string format_of(const Path& path) {
  return lower_case(path.extension().string());
}

}  // namespace

QImage paint_still(const Figure& figure, const QPalette& palette, double pixel_ratio) {
  QImage image(figure.look().size * pixel_ratio, QImage::Format_RGB32);
  image.setDevicePixelRatio(pixel_ratio);
  paint_page(image, figure, palette, pixel_ratio);
  return image;
}

void require_figure_name(const Path& path) {
  if (format_of(path) != ".png" && format_of(path) != ".pdf")
    throw UsageError("The figure's name is '{}'; expected one that ends in .png or .pdf.",
                     path.string());
}

void save_figure(const Figure& figure, double pixel_ratio, PendingFile& file) {
  constexpr int kPixelsPerInch = 96;
  const QPalette palette = palette_of(Theme::light);
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (format_of(file.target()) == ".pdf") {
    QPdfWriter pdf(&bytes);
    pdf.setCreator("rfiscope");
    pdf.setResolution(kPixelsPerInch);
    pdf.setPageSize(QPageSize(QSizeF(figure.look().size) / kPixelsPerInch, QPageSize::Inch, {},
                              QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paint_page(pdf, figure, palette, pixel_ratio);
  } else {
    paint_still(figure, palette, pixel_ratio).save(&bytes, "PNG");
  }
  file.write({bytes.data().constData(), static_cast<std::size_t>(bytes.size())});
  file.commit();
}

}  // namespace rfiscope::gui
