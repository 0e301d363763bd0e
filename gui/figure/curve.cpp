#include "gui/figure/curve.h"

#include <QPaintEngine>

#include <algorithm>
#include <cmath>

namespace rfiscope::gui {

void paint_curve(QPainter& painter, const CurveFrame& frame, std::span<const float> values,
                 const QColor& colour, bool filled) {
  const QRect& rect = frame.rect;
  const Span along =
      frame.upright ? Span{rect.top(), rect.height()} : Span{rect.left(), rect.width()};
  const int depth = (frame.upright ? rect.width() : rect.height()) - 1;
  const auto count = static_cast<double>(values.size());
  const auto index_at = [&](int pixel) {
    return std::clamp(frame.pixels.share_of(pixel), 0.0, 1.0) * count;
  };
  const auto level_of = [&](double value) {
    return qRound(std::clamp(frame.values.share_of(value), 0.0, 1.0) * depth);
  };

  // A call of the painter for each pixel along the curve would take milliseconds, so only a PDF
  // gets vectors.
  const bool is_pdf = painter.paintEngine()->type() == QPaintEngine::Pdf;
  QImage image(rect.size(), QImage::Format_ARGB32_Premultiplied);
  if (image.isNull()) return;
  image.fill(Qt::transparent);
  const auto fill = [&, pixels = reinterpret_cast<QRgb*>(image.bits()),
                     ink = qPremultiply(colour.rgba())](QRect part) {
    if (is_pdf) return painter.fillRect(part.translated(rect.topLeft()), colour);
    for (std::ptrdiff_t row = part.top(); row <= part.bottom(); ++row)
      std::fill_n(pixels + row * rect.width() + part.left(), part.width(), ink);
  };

  Range before{INFINITY, -INFINITY};
  for (int pixel = along.first; pixel < along.end(); ++pixel) {
    const auto [from, to] = std::minmax({index_at(pixel), index_at(pixel + 1)});
    Range own{INFINITY, -INFINITY};
    for (auto i = static_cast<std::size_t>(from); static_cast<double>(i) < to; ++i) {
      if (std::isfinite(values[i]))
        own = {std::min<double>(own.low, values[i]), std::max<double>(own.high, values[i])};
    }
    const Range neighbour = std::exchange(before, own);
    if (own.low > own.high || (filled && own.high <= frame.values.low)) continue;
    if (!filled && neighbour.low <= neighbour.high)
      own = {std::min(own.low, neighbour.high), std::max(own.high, neighbour.low)};
    const int low = filled ? 0 : level_of(own.low);
    const int high = level_of(own.high);
    const int place = pixel - along.first;
    fill(frame.upright ? QRect(low, place, high - low + 1, 1)
                       : QRect(place, depth - high, 1, high - low + 1));
  }
  if (!is_pdf) painter.drawImage(rect.topLeft(), image);
}

}  // namespace rfiscope::gui
