#include "gui/views/histogram_tool.h"

#include "analysis/channel_limits.h"
#include "gui/figure/histogram_plots.h"
#include "gui/views/zoom.h"

namespace rfiscope::gui {

auto HistogramTool::grip_at(const Figure& figure, QPointF point, bool may_edit)
    -> std::optional<Grip> {
  constexpr double kLimitReach = 7;
  for (int plot = 0; !figure.frame().findings && plot < figure.plot_count(); ++plot) {
    const QRectF rect = figure.plot(plot);
    if (!rect.adjusted(-kLimitReach, 0, kLimitReach, 0).contains(point)) continue;
    Grip grip{histogram_axis(figure, plot),
              {rect.left(), rect.right()},
              point.x(),
              std::nullopt,
              figure.frame().plane_statistics[plot],
              figure.frame().subject.pipeline};
    for (double reach = kLimitReach; const bool upper : {false, true}) {
      const double off = point.x() - limit_x(figure, plot, upper).value_or(INFINITY);
      if (!may_edit || std::abs(off) > reach) continue;
      reach = std::abs(off);
      grip.pixels = {rect.left() + off, rect.right() + off};
      grip.limit = {plot, upper, grip.axis.at(grip.pixels.share_of(point.x()))};
    }
    return grip;
  }
  return std::nullopt;
}

bool HistogramTool::has_limit_at(const Figure& figure, QPointF point) {
  const std::optional<Grip> grip = grip_at(figure, point, true);
  return grip && grip->limit;
}

void HistogramTool::grab(const Figure& figure, QPointF point, bool may_edit) {
  grip_ = grip_at(figure, point, may_edit);
}

std::optional<Pipeline> HistogramTool::drag(QPointF point) {
  if (!grip_) return std::nullopt;
  if (!grip_->limit) {
    axes_[grip_->statistics.title] =
        moved(grip_->axis, (grip_->start - point.x()) / grip_->pixels.width() * grip_->axis.width(),
              widest_histogram_axis(grip_->statistics));
    return std::nullopt;
  }
  Pipeline pipeline = grip_->pipeline;
  const PlaneStatistics::DraggableLimits& draggable = grip_->statistics.draggable.value();
  grip_->limit->value = grip_->axis.at(grip_->pixels.share_of(point.x()));
  move_limit(pipeline.stages[draggable.stage], draggable.feature, *grip_->statistics.histogram,
             grip_->limit->upper, grip_->limit->value);
  return pipeline;
}

void HistogramTool::zoom(const Figure& figure, QPointF point, double factor) {
  constexpr int kFewestBins = 16;
  const std::optional<Grip> grip = grip_at(figure, point, false);
  if (!grip) return;
  axes_[grip->statistics.title] =
      zoomed(grip->axis, grip->axis.at(grip->pixels.share_of(point.x())), factor,
             kFewestBins * grip->statistics.histogram->bin_width(),
             widest_histogram_axis(grip->statistics));
}

void HistogramTool::reset_zoom(const Figure& figure, QPointF point) {
  if (const std::optional<Grip> grip = grip_at(figure, point, false))
    axes_.erase(grip->statistics.title);
}

void HistogramTool::apply_to(Figure::Look& look) const {
  look.histogram_axes = axes_;
  if (!grip_ || !grip_->limit) return;
  look.histogram_axes[grip_->statistics.title] = grip_->axis;
  look.dragged_limit = grip_->limit;
}

}  // namespace rfiscope::gui
