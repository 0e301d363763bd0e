#pragma once

#include <QMenuBar>

namespace rfiscope::gui {

/// Its list of keys is made from the bar's other menus.
void add_help_menu(QMenuBar& bar);

}  // namespace rfiscope::gui
