#pragma once

#include <QString>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// Where the cursor is, and what the panes hold there.
QString readout(const Frame& frame, const Backend& backend, int pane, Spot spot);

}  // namespace rfiscope::gui
