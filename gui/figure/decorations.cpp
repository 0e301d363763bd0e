#include "gui/figure/decorations.h"

#include <QPainter>

#include <algorithm>

#include "gui/figure/colour_map.h"
#include "gui/figure/picture_scale.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr int kTickLength = 4;

class Decorator {
 public:
  Decorator(const Figure& figure, const QPalette& palette, QImage& image)
      : figure_(figure), palette_(palette), painter_(&image), line_(figure.line()) {
    painter_.setFont(figure.look().font);
  }

  void decorate(int index) {
    const Pane& pane = figure_.frame().panes[index];
    const QRect rect = figure_.pane(index);
    outline(rect);
    if (figure_.frame().subject.page == Page::channels) {
      title(rect, qt(pane.picture.quantity == "input" ? input_title(pane.picture)
                                                      : pane.picture.quantity));
      axes(rect, pane.picture);
      colour_bar(rect, pane);
      return;
    }
    title(rect, qt(pane.picture.heading));
    if (index % 4 == 0) side_title(rect, rect.left() - line_, qt(pane.picture.title));
    if (index % 4 == 3 && pane.picture.tone != Picture::Tone::mask) colour_bar(rect, pane);
  }

 private:
  std::string input_title(const Picture& picture) const {
    return figure_.frame().subject.waterfall->name() + ": " + picture.title;
  }

  void outline(QRect rect) {
    painter_.fillRect(rect.adjusted(-1, -1, 1, 1), palette_.color(QPalette::Mid));
  }

  void text(QPointF anchor, Qt::Alignment side, const QString& words) {
    painter_.setPen(palette_.color(QPalette::PlaceholderText));
    painter_.drawText(QRectF(anchor, QSizeF()), static_cast<int>(side | Qt::TextDontClip), words);
  }

  void title(QRect rect, const QString& words) {
    const int room =
        rect.width() + (figure_.frame().subject.page == Page::channels ? 4 : 1) * line_;
    painter_.setPen(palette_.color(QPalette::Text));
    painter_.drawText(rect.topLeft() - QPoint(0, line_ / 2),
                      painter_.fontMetrics().elidedText(words, Qt::ElideRight, room - line_ / 4));
  }

  void side_title(QRect rect, int x, const QString& words) {
    painter_.save();
    painter_.translate(x, rect.center().y());
    painter_.rotate(-90);
    text({}, Qt::AlignCenter, words);
    painter_.restore();
  }

  Scale row_scale(const Picture& picture, int most) const {
    Scale scale = picture_scale(picture, group(), kRowAxis, figure_.look().viewport.rows, most);
    if (figure_.rows_reversed()) scale.reverse();
    return scale;
  }

  Scale col_scale(const Picture& picture, int most) const {
    return picture_scale(picture, group(), kColAxis, figure_.look().viewport.cols, most);
  }

  const Group& group() const { return figure_.frame().subject.waterfall->group; }

  void axes(QRect rect, const Picture& picture) {
    const int across = rect.width() / (4 * line_);
    const int up = rect.height() / (2 * line_);
    const bool swapped = figure_.look().swapped;
    const Scale bottom = swapped ? row_scale(picture, across) : col_scale(picture, across);
    const Scale left = swapped ? col_scale(picture, up) : row_scale(picture, up);
    bottom_ticks(rect, bottom.ticks);
    text({rect.center().x() + 0.0, rect.bottom() + 2.0 * line_}, Qt::AlignCenter, bottom.title);
    const int widest = side_ticks(rect, left.ticks, Qt::AlignRight);
    side_title(rect, rect.left() - widest - 2 * kTickLength - line_ * 2 / 3, left.title);
  }

  void bottom_ticks(QRect rect, std::vector<Tick> ticks) {
    std::ranges::sort(ticks, {}, &Tick::share);
    for (int free = INT_MIN; const Tick& tick : ticks) {
      const int x = rect.left() + static_cast<int>(tick.share * rect.width());
      const int half = painter_.fontMetrics().horizontalAdvance(tick.label) / 2;
      if (x - half < free) continue;
      free = x + half + line_ / 2;
      painter_.fillRect(x, rect.bottom() + 1, 1, kTickLength + 1, palette_.color(QPalette::Mid));
      text(QPoint(x, rect.bottom() + kTickLength + 2), Qt::AlignHCenter | Qt::AlignTop, tick.label);
    }
  }

  /// Left of the rectangle if the labels are aligned right. Returns the widest's width.
  int side_ticks(QRect rect, std::vector<Tick> ticks, Qt::Alignment alignment) {
    const bool on_left = alignment == Qt::AlignRight;
    const int x = on_left ? rect.left() - kTickLength - 1 : rect.right() + 1;
    std::ranges::sort(ticks, {}, &Tick::share);
    int widest = 0;
    for (int free = INT_MAX; const Tick& tick : ticks) {
      const int y = rect.bottom() - static_cast<int>(tick.share * rect.height());
      if (y > free) continue;
      free = y - line_;
      painter_.fillRect(x, y, kTickLength + 1, 1, palette_.color(QPalette::Mid));
      text(QPoint(on_left ? x - 3 : x + kTickLength + 4, y), alignment | Qt::AlignVCenter,
           tick.label);
      widest = std::max(widest, painter_.fontMetrics().horizontalAdvance(tick.label));
    }
    return widest;
  }

  void colour_bar(QRect pane_rect, const Pane& pane) {
    const QRect bar(pane_rect.right() + line_ / 2, pane_rect.top(), line_ * 2 / 3,
                    pane_rect.height());
    outline(bar);
    painter_.drawImage(bar, colour_map(pane.picture.tone).transformed(QTransform().rotate(-90)));
    side_ticks(bar, round_ticks(pane.limits, bar.height() / (2 * line_)), Qt::AlignLeft);
  }

  const Figure& figure_;
  const QPalette& palette_;
  QPainter painter_;
  int line_;
};

}  // namespace

QImage paint_decorations(const Figure& figure, const QPalette& palette, double pixel_ratio) {
  QImage image(figure.look().size * pixel_ratio, QImage::Format_RGB32);
  image.setDevicePixelRatio(pixel_ratio);
  image.fill(palette.color(QPalette::Base));
  Decorator decorator(figure, palette, image);
  for (int pane = 0; pane < figure.pane_count(); ++pane) decorator.decorate(pane);
  return image;
}

bool decorated_alike(const Frame& a, const Frame& b) {
  const auto alike = [](const Pane& x, const Pane& y) {
    return x.limits == y.limits && x.picture.quantity == y.picture.quantity &&
           x.picture.title == y.picture.title && x.picture.shape == y.picture.shape &&
           x.picture.axes == y.picture.axes;
  };
  return a.subject.waterfall == b.subject.waterfall && a.subject.page == b.subject.page &&
         std::ranges::equal(a.panes, b.panes, alike);
}

}  // namespace rfiscope::gui
