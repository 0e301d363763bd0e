// The program's icons, from resources/icons.

#pragma once

#include <QIcon>

namespace rfiscope::gui {

/// The icon takes the theme's text colour where its SVG says `currentColor`, at any resolution.
QIcon icon_named(const char* name);

}  // namespace rfiscope::gui
