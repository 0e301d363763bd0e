#include "gui/views/layer_cache.h"

namespace rfiscope::gui {

void LayerCache::paint(QPainter& target, const Figure& figure, const QPalette& palette) {
  if (look_ != figure.look()) forget(Layer::strip);
  // Only the strip shows the histograms' zoom and limits.
  look_.histogram_axes = figure.look().histogram_axes;
  look_.dragged_limit = figure.look().dragged_limit;
  if (std::exchange(look_, figure.look()) != figure.look()) forget_all();
  const double ratio = target.device()->devicePixelRatioF();
  for (int name = 0; const auto& [rect, paint] : layers_of(figure)) {
    QImage& image = images_.at(name++);
    if (rect.isEmpty()) continue;
    if (image.isNull() || image.devicePixelRatio() != ratio) {
      image = QImage(rect.size() * ratio, QImage::Format_RGB32);
      image.setDevicePixelRatio(ratio);
      image.fill(palette.color(QPalette::Base));
      QPainter painter(&image);
      painter.translate(-rect.topLeft());
      paint(painter, figure, palette);
    }
    target.drawImage(rect.topLeft(), image);
  }
}

}  // namespace rfiscope::gui
