// Starts rfiscope-gui, which has the commands that need Qt.

#pragma once

#include <string>

namespace rfiscope {

/// Replaces this process by rfiscope-gui, with the same arguments.
[[noreturn]] void become_gui_program(char** argv);

/// Returns what rfiscope-gui has found out about the display, as a line of JSON for each finding.
/// It runs as a child, so that a crash in the display's driver only cuts the findings short.
std::string ask_gui_program_about_display();

}  // namespace rfiscope
