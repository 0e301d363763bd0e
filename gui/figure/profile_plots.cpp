#include "gui/figure/profile_plots.h"

#include <algorithm>

#include "gui/figure/annotator.h"
#include "gui/figure/curve.h"
#include "gui/text.h"
#include "gui/theme.h"

namespace rfiscope::gui {
namespace {

QColor cursor_colour(const QPalette& palette) {
  QColor colour = palette.color(QPalette::PlaceholderText);
  colour.setAlpha(110);
  return colour;
}

/// Returns the plot's range. The colour limits stand in for the cursor's values, to keep it still.
Range values_of(const Profile& profile, Range limits) {
  Range range = profile.at_cursor.empty() ? Range{NAN, NAN} : limits;
  for (const std::vector<float>* means : {&profile.all, &profile.clean}) {
    for (const float mean : *means) {
      if (std::isfinite(mean)) range = {std::fmin(range.low, mean), std::fmax(range.high, mean)};
    }
  }
  if (std::isnan(range.low) || range.width() == 0) return limits;
  return {range.at(-0.05), range.at(1.05)};
}

/// Returns the range of the values.
Range paint_profile(const Annotator& annotator, const Figure& figure, const QPalette& palette,
                    QRect rect, bool upright) {
  const Profiles& profiles = *figure.frame().profiles;
  const bool of_rows = upright != figure.display().swapped;
  const Profile& profile = of_rows ? profiles.spectrum : profiles.time;
  const Shape shape = figure.picture(profiles.pane).shape;
  const auto pixel_of = [&](double sample) {
    const QPointF point =
        figure.point_of(profiles.pane, {sample / shape.rows, sample / shape.cols});
    return upright ? point.y() : point.x();
  };
  const double end = profile.span.first + static_cast<double>(profile.all.size()) * profile.step;
  const CurveFrame frame{rect,
                         values_of(profile, figure.limits(profiles.pane)),
                         {pixel_of(profile.span.first), pixel_of(end)},
                         upright};
  annotator.outline(rect);
  paint_curve(annotator.painter(), frame, profile.at_cursor, cursor_colour(palette));
  paint_curve(annotator.painter(), frame, profile.all, labelled_colour(palette));
  paint_curve(annotator.painter(), frame, profile.clean, clean_colour(palette));
  return frame.values;
}

}  // namespace

QRect side_profile_rect(const Figure& figure) {
  const QRect pane = figure.pane(figure.frame().profiles->pane);
  return {figure.line() / 2, pane.top(), figure.layout().side_band.width() - figure.line() * 3 / 4,
          pane.height()};
}

QRect top_profile_rect(const Figure& figure) {
  const QRect pane = figure.pane(figure.frame().profiles->pane);
  return {pane.left(), figure.line() / 3, pane.width(),
          figure.layout().top_band.height() - figure.line() / 3 - 2};
}

void paint_side_profile(QPainter& painter, const Figure& figure, const QPalette& palette) {
  if (!figure.frame().profiles) return;
  const Annotator annotator(painter, figure, palette, Annotator::kSmall);
  const QRect rect = side_profile_rect(figure);
  annotator.bottom_scale(
      rect, {{}, round_ticks(paint_profile(annotator, figure, palette, rect, true), 4)},
      rect.left());
  annotator.title(rect, figure.display().swapped ? "time profile" : "spectrum", rect.width());
}

void paint_top_profile(QPainter& painter, const Figure& figure, const QPalette& palette) {
  if (!figure.frame().profiles) return;
  const Annotator annotator(painter, figure, palette, Annotator::kSmall);
  const QRect rect = top_profile_rect(figure);
  annotator.side_ticks(rect,
                       round_ticks(paint_profile(annotator, figure, palette, rect, false), 4));
  annotator.text(rect.topLeft() + QPoint(4, 1), Qt::AlignTop,
                 figure.display().swapped ? "spectrum" : "time profile",
                 palette.color(QPalette::Text));

  // The legend goes in the corner between the two profiles.
  std::vector entries{std::pair("mean in view", labelled_colour(palette)),
                      std::pair("unlabelled", clean_colour(palette))};
  if (figure.look().caption.isEmpty())
    entries.emplace_back("at the cursor", cursor_colour(palette));
  for (QPoint place(figure.line() / 2, rect.top() + annotator.line() / 2);
       const auto& [name, colour] : entries) {
    painter.fillRect(place.x(), place.y() - 1, annotator.line() / 2, 2, colour);
    annotator.text(place + QPoint(annotator.line() * 3 / 4, 0), Qt::AlignVCenter, name);
    place.ry() += annotator.line();
  }
}

}  // namespace rfiscope::gui
