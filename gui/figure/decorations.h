#pragma once

#include <QImage>
#include <QPalette>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// All of a figure but the panes' insides: background, titles, axes and colour bars.
QImage paint_decorations(const Figure& figure, const QPalette& palette, double pixel_ratio);

/// Whether two frames have the same decorations, as they do while most sliders move.
bool decorated_alike(const Frame& a, const Frame& b);

}  // namespace rfiscope::gui
