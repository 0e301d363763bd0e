#pragma once

#include "gui/figure/figure.h"
#include "gui/state/workspace.h"

// The command lines that do what the window does. `origin` is the pipeline's preset or file.

namespace rfiscope::gui {

std::string export_command(const Workspace& workspace, const std::string& origin);
std::string render_command(const Workspace& workspace, const std::string& origin,
                           const Figure& figure);

}  // namespace rfiscope::gui
