#pragma once

#include <QPainter>
#include <QPalette>

#include "gui/figure/figure.h"

// The two plots under the Overview.

namespace rfiscope::gui {

void paint_occupancies(QPainter& painter, const Figure& figure, const QPalette& palette);

/// Each is none unless the point is on its plot.
std::optional<int> channel_at(const Figure& figure, QPointF point);
std::optional<int> antenna_at(const Figure& figure, QPointF point);

}  // namespace rfiscope::gui
