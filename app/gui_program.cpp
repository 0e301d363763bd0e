#include "app/gui_program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "core/error.h"
#include "core/files.h"

namespace rfiscope {
namespace {

Path gui_program() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("rfiscope-gui");
}

}  // namespace

void become_gui_program(char** argv) {
  execv(gui_program().c_str(), argv);
  throw Error(
      "The window and render need {}, which cannot be started; the conda and Debian packages have "
      "it, and the wheel does not.",
      gui_program().string());
}

std::string ask_gui_program_about_display() {
  std::array<std::string, 3> words{gui_program(), "info", "--system"};
  const std::array<char*, 4> argv{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int printed = memfd_create("display", MFD_CLOEXEC);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, printed, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  if (posix_spawn(&child, argv[0], &files, nullptr, argv.data(), environ) == 0)
    waitpid(child, nullptr, 0);
  posix_spawn_file_actions_destroy(&files);

  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, pread(printed, text.data(), text.size(), 0)));
  close(printed);
  return text;
}

}  // namespace rfiscope
