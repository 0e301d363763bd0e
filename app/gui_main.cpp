// The entry point of rfiscope-gui, which rfiscope starts for the commands that need Qt.

#include "app/commands.h"
#include "app/console.h"
#include "core/error.h"

int main(int argc, char** argv) {
  using rfiscope::Command;
  return rfiscope::run_program(argc, argv, [](const rfiscope::Arguments& arguments) {
    if (arguments.command == Command::window) {
      rfiscope::commands::window(arguments);
    } else if (arguments.command == Command::render) {
      rfiscope::commands::render(arguments);
    } else if (arguments.system) {
      rfiscope::commands::report_display();
    } else {
      throw rfiscope::UsageError("rfiscope-gui has only the window and render; run rfiscope.");
    }
  });
}
