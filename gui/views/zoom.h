// The arithmetic of zooming and panning along one axis.

#pragma once

#include <QWheelEvent>

#include <algorithm>
#include <cmath>

#include "core/geometry.h"

namespace rfiscope::gui {

inline constexpr int kWheelNotch = 120;

/// Returns how much the wheel has magnified.
inline double zoom_factor(const QWheelEvent& event) {
  constexpr double kZoomPerNotch = 1.3;
  return std::pow(kZoomPerNotch, 1.0 * event.angleDelta().y() / kWheelNotch);
}

/// Moves a view, but not beyond `all`.
inline Range moved(Range view, double by, Range all = {0, 1}) {
  const double low = std::clamp(view.low + by, all.low, std::max(all.low, all.high - view.width()));
  return {low, low + view.width()};
}

/// Magnifies a view by `factor` so that `about` stays in its place.
inline Range zoomed(Range view, double about, double factor, double narrowest, Range all = {0, 1}) {
  const double width =
      std::clamp(view.width() / factor, std::min(all.width(), narrowest), all.width());
  return moved({0, width}, about - view.share_of(about) * width, all);
}

}  // namespace rfiscope::gui
