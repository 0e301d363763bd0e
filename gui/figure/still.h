#pragma once

#include <QImage>
#include <QPalette>

#include "core/files.h"
#include "gui/figure/figure.h"

// The whole figure, drawn without OpenGL and so without a display.

namespace rfiscope::gui {

/// Pixels on paper to one on the screen.
inline constexpr double kPrintRatio = 2;

QImage paint_still(const Figure& figure, const QPalette& palette, double pixel_ratio = 1);

/// Throws a UsageError unless the name ends in .png or .pdf.
void require_figure_name(const Path& path);

/// On white, in the format that the file's name gives. A PDF's text and lines are not pixels.
void save_figure(const Figure& figure, double pixel_ratio, PendingFile& file);

}  // namespace rfiscope::gui
