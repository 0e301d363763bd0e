#pragma once

#include <QPainter>
#include <QPalette>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// What a histogram's plot spans: its data, and the pipeline's limits.
Range histogram_axis(const Figure& figure, int plot);

/// Where a limit that can be dragged stands.
std::optional<double> limit_x(const Figure& figure, int plot, bool upper);

void paint_histograms(QPainter& painter, const Figure& figure, const QPalette& palette);

}  // namespace rfiscope::gui
