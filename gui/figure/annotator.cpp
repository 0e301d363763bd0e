#include "gui/figure/annotator.h"

#include <algorithm>

namespace rfiscope::gui {

Annotator::Annotator(QPainter& painter, const Figure& figure, const QPalette& palette, double scale)
    : painter_(painter), palette_(palette) {
  // A size in pixels, not points, keeps the layout the same in a PDF.
  QFont font = figure.look().font;
  font.setPixelSize(qRound(QFontInfo(font).pixelSize() * scale));
  painter_.setFont(font);
}

void Annotator::outline(QRect rect) const {
  const QRect outer = rect.adjusted(-1, -1, 1, 1);
  for (const int y : {outer.top(), outer.bottom()})
    painter_.fillRect(outer.left(), y, outer.width(), 1, colour(QPalette::Mid));
  for (const int x : {outer.left(), outer.right()})
    painter_.fillRect(x, outer.top(), 1, outer.height(), colour(QPalette::Mid));
}

void Annotator::text(QPointF anchor, Qt::Alignment side, const QString& words,
                     QColor colour) const {
  painter_.setPen(colour.isValid() ? colour : palette_.color(QPalette::PlaceholderText));
  painter_.drawText(QRectF(anchor, QSizeF()),
                    static_cast<int>(side | Qt::TextDontClip | Qt::TextSingleLine), words);
}

void Annotator::title(QRect rect, const QString& words, int room, QColor colour) const {
  painter_.setPen(colour.isValid() ? colour : palette_.color(QPalette::Text));
  painter_.drawText(rect.topLeft() - QPoint(0, line() * 2 / 5),
                    painter_.fontMetrics().elidedText(words, Qt::ElideRight, room));
}

void Annotator::side_title(QRect rect, int x, const QString& words) const {
  painter_.save();
  painter_.translate(x, rect.center().y());
  painter_.rotate(-90);
  text({}, Qt::AlignCenter,
       painter_.fontMetrics().elidedText(words, Qt::ElideRight, rect.height() + line()));
  painter_.restore();
}

void Annotator::bottom_scale(QRect rect, Scale scale, int lead) const {
  const int top = rect.bottom() + kTickLength + 1;
  text(QPoint(rect.left() - lead, top), Qt::AlignTop,
       painter_.fontMetrics().elidedText(scale.title, Qt::ElideRight, lead + rect.width() * 2 / 3));
  std::ranges::sort(scale.ticks, {}, &Tick::share);
  // No label reaches beyond the rectangle's ends, where it would meet a neighbour's.
  int free = scale.title.isEmpty() ? rect.left() - lead
                                   : rect.left() - lead + width_of(scale.title) + line() * 2 / 3;
  for (const Tick& tick : scale.ticks) {
    const int x = rect.left() + static_cast<int>(tick.share * rect.width());
    const int half = width_of(tick.label) / 2;
    if (x - half < free || x + half > rect.right() + 2) continue;
    free = x + half + line() / 2;
    painter_.fillRect(x, rect.bottom() + 1, 1, kTickLength + 1, colour(QPalette::Mid));
    text(QPoint(x, top), Qt::AlignHCenter | Qt::AlignTop, tick.label);
  }
}

int Annotator::side_ticks(QRect rect, std::vector<Tick> ticks) const {
  const int x = rect.left() - kTickLength - 1;
  std::ranges::sort(ticks, {}, &Tick::share);
  int widest = 0;
  for (int free = INT_MAX; const Tick& tick : ticks) {
    const int y = rect.bottom() - static_cast<int>(tick.share * rect.height());
    // The lowest label is lifted clear of the row of ticks below.
    const int middle = std::min(y, rect.bottom() - line() / 4);
    if (middle > free) continue;
    free = middle - line();
    painter_.fillRect(x, y, kTickLength + 1, 1, colour(QPalette::Mid));
    text(QPoint(x - 2, middle), Qt::AlignRight | Qt::AlignVCenter, tick.label);
    widest = std::max(widest, width_of(tick.label));
  }
  return widest;
}

}  // namespace rfiscope::gui
