// The entry point of rfiscope. It links neither Qt nor OpenGL, so that it runs on cluster nodes.

#include <map>

#include "app/commands.h"
#include "app/console.h"
#include "app/gui_program.h"

int main(int argc, char** argv) {
  using rfiscope::Command;
  namespace commands = rfiscope::commands;
  return rfiscope::run_program(argc, argv, [argv](const rfiscope::Arguments& arguments) {
    const std::map<Command, void (*)(const rfiscope::Arguments&)> own = {
        {Command::info, commands::info},
        {Command::export_dataset, commands::export_dataset},
        {Command::fit, commands::fit},
        {Command::flag, commands::flag},
        {Command::merge, commands::merge},
        {Command::pipeline, commands::pipeline},
        {Command::simulate, commands::simulate},
        {Command::stages, commands::stages},
        {Command::train, commands::train}};
    if (!own.contains(arguments.command)) rfiscope::become_gui_program(argv);
    own.at(arguments.command)(arguments);
  });
}
