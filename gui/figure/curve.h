#pragma once

#include <QPainter>

#include <span>

#include "core/geometry.h"

namespace rfiscope::gui {

/// Where a series of values is drawn.
struct CurveFrame {
  QRect rect;
  Range values;  ///< From the rectangle's bottom to its top, or if `upright` from left to right.
  Range pixels;  ///< Where the first value's place starts and the last one's ends.
  bool upright = false;
};

/// Each pixel along it shows the extremes of its values, so that none is lost. NaN leaves a gap.
void paint_curve(QPainter& painter, const CurveFrame& frame, std::span<const float> values,
                 const QColor& colour, bool filled = false);

}  // namespace rfiscope::gui
