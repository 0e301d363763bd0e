#pragma once

#include <QPalette>

namespace rfiscope::gui {

enum class Theme : bool { light, dark };

QPalette palette_of(Theme theme);
void apply_theme(Theme theme);

/// Readable on the palette's window colour.
QColor error_colour(const QPalette& palette);
QColor warning_colour(const QPalette& palette);
/// In plots.
QColor clean_colour(const QPalette& palette);
QColor labelled_colour(const QPalette& palette);

Theme theme_of(const QPalette& palette);

}  // namespace rfiscope::gui
