// The entry point of rfiscope. It links neither Qt nor OpenGL, so that it runs on cluster nodes.

#include <unistd.h>

#include <map>

#include "app/commands.h"
#include "app/console.h"
#include "core/error.h"

namespace {

using rfiscope::Command;

[[noreturn]] void become_gui_program(char** argv) {
  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("rfiscope-gui");
  execv(program.c_str(), argv);
  throw rfiscope::Error("The window and render need {}, which cannot be started.",
                        program.string());
}

}  // namespace

int main(int argc, char** argv) {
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
    if (!own.contains(arguments.command)) become_gui_program(argv);
    own.at(arguments.command)(arguments);
  });
}
