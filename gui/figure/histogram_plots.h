// The histograms under the panes, with the pipeline's draggable limits.

#pragma once

#include <QPainter>
#include <QPalette>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// Returns the x axis when zoomed right out, which covers all the data and the pipeline's limits.
Range widest_histogram_axis(const PlaneStatistics& statistics);

/// Returns a plot's x axis: where the user has zoomed, or else the limits and the bulk of the data.
Range histogram_axis(const Figure& figure, int plot);

/// Returns the x coordinate of a draggable limit, if the plot has it.
std::optional<double> limit_x(const Figure& figure, int plot, bool upper);

void paint_histograms(QPainter& painter, const Figure& figure, const QPalette& palette);

}  // namespace rfiscope::gui
