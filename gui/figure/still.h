#pragma once

#include <QImage>
#include <QPalette>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// The whole figure, drawn without OpenGL and so without a display.
QImage paint_still(const Figure& figure, const Backend& backend, const QPalette& palette,
                   double pixel_ratio = 1);

}  // namespace rfiscope::gui
