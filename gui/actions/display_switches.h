// The actions that switch parts of the picture on and off. None of them changes an export.

#pragma once

#include <QAction>

#include "gui/state/workspace.h"

namespace rfiscope::gui {

/// Returns a checkable action for each switch, which is visible only on the pages that it affects.
/// Those that are worth a button have an icon.
QList<QAction*> make_display_switches(Workspace& workspace, QObject& parent);

}  // namespace rfiscope::gui
