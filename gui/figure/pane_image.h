// Colours a pane's raster on the CPU. It does what shaders/pane.frag does, and a test compares
// them.

#pragma once

#include <QImage>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// Returns the pixels of `map`, with the colour map's ends at `limits`. `backend` holds the raster.
QImage pane_image(const Pane& pane, const Backend& backend, const TexelMap& map, Range limits,
                  const Display& display);

}  // namespace rfiscope::gui
