#pragma once

#include <QPainter>
#include <QPalette>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// What lies over the panes: scan changes, gaps in time, transmitters, and the patches' outlines.
/// On a page without panes, why there are none.
void paint_overlays(QPainter& painter, const Figure& figure, const QPalette& palette);

}  // namespace rfiscope::gui
