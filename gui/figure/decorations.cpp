#include "gui/figure/decorations.h"

#include <algorithm>

#include "gui/figure/annotator.h"
#include "gui/figure/colour_map.h"
#include "gui/figure/picture_scale.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

Scale scale_of(const Figure& figure, int pane, int axis, int most) {
  const Viewport view = figure.viewport(pane);
  Scale scale = picture_scale(figure.picture(pane), figure.frame().group(), axis,
                              axis == kRowAxis ? view.rows : view.cols, most);
  if (axis == kRowAxis && figure.rows_reversed()) scale.reverse();
  return scale;
}

void paint_axes(const Annotator& annotator, const Figure& figure, int pane) {
  const QRect rect = figure.pane(pane);
  const int line = figure.line();
  const bool swapped = figure.display().swapped;
  annotator.bottom_scale(
      rect, scale_of(figure, pane, swapped ? kRowAxis : kColAxis, rect.width() / (3 * line)));
  const Scale left =
      scale_of(figure, pane, swapped ? kColAxis : kRowAxis, rect.height() / (3 * line / 2));
  const int widest = annotator.side_ticks(rect, left.ticks, Qt::AlignRight);
  annotator.side_title(rect, rect.left() - widest - 2 * Annotator::kTickLength - line * 2 / 3,
                       left.title);
}

void paint_colour_bar(QPainter& painter, const Figure& figure, const QPalette& palette, int pane) {
  const Annotator annotator(painter, figure, palette, Annotator::kSmall);
  const Picture::Tone tone = figure.picture(pane).tone;
  if (tone == Picture::Tone::mask || tone == Picture::Tone::composite) return;
  const QRect rect = figure.pane(pane);
  const int line = figure.line();
  const QRect bar(rect.right() + line / 2, rect.top(), line * 2 / 3, rect.height());
  annotator.outline(bar);
  annotator.painter().drawImage(
      bar, colour_map(tone, figure.display().colours).transformed(QTransform().rotate(-90)));
  annotator.side_ticks(bar, round_ticks(figure.limits(pane), bar.height() / (3 * line / 2)),
                       Qt::AlignLeft);
}

}  // namespace

void paint_decorations(QPainter& painter, const Figure& figure, const QPalette& palette) {
  const int line = figure.line();
  for (int pane = 0; pane < figure.pane_count(); ++pane) {
    const Picture& picture = figure.picture(pane);
    const Annotator annotator(painter, figure, palette, picture.zooms ? 1 : Annotator::kSmall);
    const QRect rect = figure.pane(pane);
    annotator.outline(rect);
    if (figure.has_axes(pane)) {
      // A long title may start over the axis's labels.
      const int room = rect.width() + line * 15 / 4;
      const int lead = std::clamp(annotator.width_of(qt(picture.heading)) - room + 1, 0, 4 * line);
      annotator.title(rect.translated(-lead, 0), qt(picture.heading), room + lead);
      paint_axes(annotator, figure, pane);
      paint_colour_bar(painter, figure, palette, pane);
      continue;
    }
    annotator.title(rect, qt(picture.heading), rect.width() + line / 2);
    if (figure.frame().subject.page != Page::augmentations) continue;
    if (pane % 4 == 0) annotator.side_title(rect, rect.left() - line, qt(picture.title));
    if (pane % 4 == 3) paint_colour_bar(painter, figure, palette, pane);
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
         a.subject.display == b.subject.display && thumbnails(a) == thumbnails(b) &&
         std::ranges::equal(a.panes, b.panes, alike);
}

}  // namespace rfiscope::gui
