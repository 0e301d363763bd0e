#pragma once

#include <QPalette>

namespace rfiscope::gui {

enum class Theme : bool { light, dark };

QPalette palette_of(Theme theme);
void apply_theme(Theme theme);

/// Readable on the palette's window colour.
QColor error_colour(const QPalette& palette);
QColor warning_colour(const QPalette& palette);

}  // namespace rfiscope::gui
