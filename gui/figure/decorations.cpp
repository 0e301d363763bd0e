#include "gui/figure/decorations.h"

#include <algorithm>

#include "gui/figure/annotator.h"
#include "gui/figure/colour_map.h"
#include "gui/figure/picture_scale.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

/// Gives each window in view its own ticks, since the frequency jumps from one to the next.
Scale windows_scale(const JoinedWindows& joined, Range view, int most) {
  const Axis& hertz = joined.group.frequencies_hz;
  const Range samples{view.low * hertz.size(), view.high * hertz.size()};
  Scale all;
  for (const auto& [spw, rows] : joined.windows) {
    const Range seen{std::max<double>(samples.low, rows.first),
                     std::min<double>(samples.high, rows.end())};
    if (seen.width() <= 0) continue;
    const Scale own =
        frequency_scale(hertz.slice(rows), {seen.low - rows.first, seen.high - rows.first},
                        qRound(most * seen.width() / samples.width()));
    all.title = own.title;
    for (const Tick& tick : own.ticks)
      all.ticks.push_back({samples.share_of(seen.at(tick.share)), tick.label});
  }
  return all;
}

Scale scale_of(const Figure& figure, int pane, int axis, int most) {
  const Viewport view = figure.viewport(pane);
  const Frame& frame = figure.frame();
  Scale scale = axis == kRowAxis && frame.joined
                    ? windows_scale(*frame.joined, view.rows, most)
                    : picture_scale(figure.picture(pane), frame.group(), axis,
                                    axis == kRowAxis ? view.rows : view.cols, most);
  if (axis == kRowAxis && figure.rows_reversed(pane)) scale.reverse();
  return scale;
}

void paint_axes(const Annotator& annotator, const Figure& figure, int pane) {
  const PanePlace& place = figure.layout().panes[pane];
  const QRect rect = place.rect;
  const int line = figure.line();
  const int margin = figure.layout().left_margin;
  const bool swapped = figure.display().swapped;
  if (place.bottom_axis) {
    Scale bottom = scale_of(figure, pane, swapped ? kRowAxis : kColAxis,
                            rect.width() / (figure.is_waterfall(pane) ? 3 * line : 3 * line / 2));
    if (!place.bottom_title) bottom.title.clear();
    annotator.bottom_scale(rect, bottom, place.left_axis ? margin - line / 3 : 0);
  }
  if (!place.left_axis) return;
  Scale left = scale_of(figure, pane, swapped ? kColAxis : kRowAxis,
                        rect.height() / (figure.is_waterfall(pane) ? 2 * line : line));
  for (Tick& tick : left.ticks)
    tick.label =
        annotator.painter().fontMetrics().elidedText(tick.label, Qt::ElideLeft, margin - 7);
  // Labels that need the whole margin say enough by themselves.
  if (annotator.side_ticks(rect, left.ticks) + annotator.line() + 4 <= margin)
    annotator.side_title(rect, rect.left() - margin + annotator.line() / 2 + 1, left.title);
}

/// Draws the bar and its two limits leftwards from `right`, and returns where they start.
int paint_colour_bar(const Annotator& annotator, const Figure& figure, int pane, int right) {
  const Picture::Tone tone = figure.picture(pane).tone;
  const QRect rect = figure.pane(pane);
  const int line = figure.line();
  if (tone == Picture::Tone::mask || tone == Picture::Tone::composite || rect.width() < 9 * line)
    return right;
  const Range limits = figure.limits(pane);
  const QString low = end_label(limits.low, limits);
  const QString high = end_label(limits.high, limits);
  const int middle = rect.top() - figure.layout().header / 2;
  const int length = std::clamp(rect.width() / 7, 2 * line, 12 * line);
  const QRect bar(right - annotator.width_of(high) - 6 - length, middle - line / 4, length,
                  line / 2);
  annotator.outline(bar);
  annotator.painter().drawImage(bar, colour_map(tone, figure.display().colours));
  annotator.text(QPoint(bar.left() - 4, middle), Qt::AlignRight | Qt::AlignVCenter, low);
  annotator.text(QPoint(right, middle), Qt::AlignRight | Qt::AlignVCenter, high);
  return bar.left() - 4 - annotator.width_of(low) - line / 2;
}

/// Draws two corners that point outwards, or inwards if the pane fills the view already.
void paint_fill_button(const Annotator& annotator, QRect button, bool filled) {
  const int arm = button.height() / 5;
  const QRect box = button.adjusted(arm + 3, arm + 2, -arm, -arm - 1);
  annotator.painter().setPen(QPen(annotator.colour(QPalette::PlaceholderText), 1.2));
  for (const auto& [corner, inward] : {std::pair(box.topRight(), QPoint(-arm, arm)),
                                       std::pair(box.bottomLeft(), QPoint(arm, -arm))}) {
    const QPoint tip = filled ? corner + inward : corner;
    annotator.painter().drawPolyline(
        QPolygon({corner + QPoint(inward.x(), 0), tip, corner + QPoint(0, inward.y())}));
  }
}

void paint_header(const Annotator& annotator, const Figure& figure, int pane) {
  const PanePlace& place = figure.layout().panes[pane];
  const Picture& picture = figure.picture(pane);
  int right = place.rect.right();
  if (const QRect button = figure.fill_button(pane); !button.isEmpty()) {
    paint_fill_button(annotator, button, figure.frame().filled.has_value());
    right = button.left();
  }
  if (place.colour_bar) right = paint_colour_bar(annotator, figure, pane, right);
  const bool of_views =
      figure.frame().subject.page == Page::augmentations && !figure.frame().filled;
  if (place.title)
    annotator.title(place.rect, qt(of_views ? picture.quantity : picture.heading),
                    right - place.rect.left());
  if (!of_views || place.rect.top() != figure.pane(0).top()) return;

  // The view's name heads its column, on a tab of the accent colour if it is exported.
  const int header = figure.layout().header;
  const QRect tab(place.rect.left() - 1, place.rect.top() - 2 * header, place.rect.width() + 2,
                  header);
  annotator.painter().fillRect(
      tab, annotator.colour(picture.marked ? QPalette::Highlight : QPalette::Window));
  annotator.text(
      QRectF(tab).center(), Qt::AlignCenter,
      annotator.painter().fontMetrics().elidedText(qt(picture.heading), Qt::ElideRight,
                                                   tab.width()),
      annotator.colour(picture.marked ? QPalette::HighlightedText : QPalette::PlaceholderText));
}

}  // namespace

void paint_decorations(QPainter& painter, const Figure& figure, const QPalette& palette) {
  const Annotator annotator(painter, figure, palette, Annotator::kSmall);
  for (const int pane : figure.shown_panes()) {
    annotator.outline(figure.pane(pane));
    paint_header(annotator, figure, pane);
    paint_axes(annotator, figure, pane);
  }
}

bool decorated_alike(const Frame& a, const Frame& b) {
  const auto alike = [](const Pane& x, const Pane& y) {
    return x.limits == y.limits && x.picture.heading == y.picture.heading &&
           x.picture.title == y.picture.title && x.picture.shape == y.picture.shape &&
           x.picture.axes == y.picture.axes;
  };
  const auto thumbnails = [](const Frame& frame) {
    return frame.thumbnails ? frame.thumbnails->size() : 0;
  };
  return a.subject.waterfall == b.subject.waterfall && a.subject.page == b.subject.page &&
         a.subject.display == b.subject.display &&
         a.subject.shows_repeats == b.subject.shows_repeats && a.filled == b.filled &&
         a.joined == b.joined && a.plane_statistics.size() == b.plane_statistics.size() &&
         thumbnails(a) == thumbnails(b) && std::ranges::equal(a.panes, b.panes, alike);
}

}  // namespace rfiscope::gui
