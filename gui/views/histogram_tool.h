// The mouse on the histograms: it drags the pipeline's limits, and zooms and pans their axes.

#pragma once

#include "gui/figure/figure.h"

namespace rfiscope::gui {

class HistogramTool {
 public:
  static bool has_limit_at(const Figure& figure, QPointF point);

  /// Starts to drag the limit at the point, if there is one and `may_edit`, or else to pan.
  void grab(const Figure& figure, QPointF point, bool may_edit);
  bool dragging() const { return grip_.has_value(); }
  /// Returns the edited pipeline, if a limit has been grabbed.
  std::optional<Pipeline> drag(QPointF point);
  void release() { grip_.reset(); }

  /// Each does nothing unless the point is on a histogram.
  void zoom(const Figure& figure, QPointF point, double factor);
  void reset_zoom(const Figure& figure, QPointF point);
  void reset_zoom() { axes_.clear(); }

  /// Adds the zoomed axes. While a limit is dragged its axis is frozen, to keep it under the mouse.
  void apply_to(Figure::Look& look) const;

 private:
  struct Grip {
    Range axis;
    Range pixels;  ///< The axis's ends, shifted by the mouse's offset from the limit when grabbed.
    double start;
    std::optional<DraggedLimit> limit;
    PlaneStatistics statistics;
    Pipeline pipeline;
  };

  static std::optional<Grip> grip_at(const Figure& figure, QPointF point, bool may_edit);

  std::optional<Grip> grip_;
  std::map<std::string, Range> axes_;
};

}  // namespace rfiscope::gui
