// Lists what the files have for an option of the selection, and lets the user tick it from a menu.

#pragma once

#include <QLineEdit>

#include "observation/observation.h"

namespace rfiscope::gui {

/// Gives the option's box a button that opens the menu, and a hint of what the files have.
void offer_choices(QLineEdit& box, const SelectionOption& option,
                   std::span<const Catalogue* const> files);

}  // namespace rfiscope::gui
