#include "network/python_process.h"

#include <nlohmann/json.hpp>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "core/files.h"
#include "core/text.h"

namespace rfiscope {
namespace {

/// A wait is interrupted this often, so that it can be cancelled.
constexpr std::chrono::milliseconds kPatience{50};
constexpr int kChildsSharedFile = 3;

int checked(int result) {
  if (result < 0) throw Error("A network's process cannot be set up: {}.", last_failure());
  return result;
}

std::array<int, 2> socket_pair() {
  std::array<int, 2> sockets{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()));
  return sockets;
}

std::string chosen_python(const std::string& named) {
  const char* setting = std::getenv("RFISCOPE_PYTHON");
  return !named.empty() ? named : setting != nullptr && *setting != '\0' ? setting : "python3";
}

Path childs_script() {
  const Path script = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
                      "lib/rfiscope/network_process.py";
  if (!std::filesystem::exists(script))
    throw Error("Networks need {}, which a build without Python's headers lacks.", script.string());
  return script;
}

std::string last_line_of(int file) {
  std::string tail(2000, '\0');
  const off_t start = std::max<off_t>(0, lseek(file, 0, SEEK_END) - std::ssize(tail));
  tail.resize(std::max<ssize_t>(0, pread(file, tail.data(), tail.size(), start)));
  tail.resize(tail.find_last_not_of(" \n\r.") + 1);
  return printable(trimmed(tail.substr(tail.find_last_of('\n') + 1)));
}

}  // namespace

PythonProcess::Descriptor::Descriptor(int number) : number_(checked(number)) {}

PythonProcess::Descriptor::~Descriptor() {
  close(number_);
}

PythonProcess::PythonProcess(const std::string& python)
    : PythonProcess(chosen_python(python), socket_pair()) {}

PythonProcess::PythonProcess(std::string python, std::array<int, 2> sockets)
    : python_(std::move(python)),
      socket_(sockets[0]),
      printed_(memfd_create("printed", MFD_CLOEXEC)),
      shared_file_(memfd_create("images", MFD_CLOEXEC)) {
  const Descriptor childs_socket(sockets[1]);
  std::string script = childs_script();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, childs_socket.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, printed_.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, printed_.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, shared_file_.get(), kChildsSharedFile);
  // In a process group of its own, the child leaves Ctrl-C to us, and its own children die with it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::array<char*, 3> words{python_.data(), script.data(), nullptr};
  errno = posix_spawnp(&child_, python_.c_str(), &files, &attributes, words.data(), environ);
  const std::string failure = errno == 0 ? "" : last_failure();
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (!failure.empty())
    throw Error("Networks run in Python, and '{}' cannot be started ({}); choose another Python.",
                python_, failure);
}

PythonProcess::~PythonProcess() {
  if (!shared_.empty()) munmap(shared_.data(), shared_.size_bytes());
  if (child_ == 0) return;
  kill(-child_, SIGKILL);
  // A process that has used a GPU takes a while to end.
  std::thread([child = child_] { waitpid(child, nullptr, 0); }).detach();
}

void PythonProcess::report_end() {
  if (child_ != 0) {
    int status = 0;
    waitpid(std::exchange(child_, 0), &status, 0);
    ending_ = WIFSIGNALED(status) ? lower_case(strsignal(WTERMSIG(status)))
                                  : fmt::format("status {}", WEXITSTATUS(status));
    if (const std::string line = last_line_of(printed_.get()); !line.empty())
      ending_ += "; it last printed: " + line;
  }
  throw Error("The network's process, {}, has ended ({}).", python_, ending_);
}

std::string PythonProcess::read_line(const Progress& progress) {
  while (received_.find('\n') == std::string::npos) {
    pollfd waiting{.fd = socket_.get(), .events = POLLIN};
    if (poll(&waiting, 1, kPatience.count()) <= 0) {
      progress(0);
      continue;
    }
    std::array<char, 4096> bytes{};
    const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (count <= 0) report_end();
    received_.append(bytes.data(), count);
  }
  std::string line = received_.substr(0, received_.find('\n'));
  received_.erase(0, line.size() + 1);
  return line;
}

PythonProcess::Turn::Turn(PythonProcess& process, Progress progress)
    : process_(process), progress_(std::move(progress)), lock_(process.mutex_, std::defer_lock) {
  while (!lock_.try_lock_for(kPatience)) progress_(0);
  if (process_.owes_reply_) reply(nullptr);
}

std::span<float> PythonProcess::Turn::shared(std::int64_t floats) {
  std::span<float>& memory = process_.shared_;
  if (std::ssize(memory) < floats) {
    if (!memory.empty()) munmap(memory.data(), memory.size_bytes());
    memory = {};
    const auto bytes = static_cast<off_t>(floats * sizeof(float));
    const int file = process_.shared_file_.get();
    checked(ftruncate(file, bytes));
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    memory = {static_cast<float*>(start), static_cast<std::size_t>(floats)};
  }
  return memory.first(floats);
}

auto PythonProcess::Turn::reply(const NewsTaker& take_news) -> Message {
  while (true) {
    Message message = Message::parse(process_.read_line(progress_));
    if (!message.contains("news")) {
      process_.owes_reply_ = false;
      return message;
    }
    if (take_news) take_news(message["news"]);
  }
}

auto PythonProcess::Turn::ask(const Message& request, const NewsTaker& take_news) -> Message {
  const std::string line = request.dump(-1, ' ', false, Message::error_handler_t::replace) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(process_.socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) process_.report_end();
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  process_.owes_reply_ = true;
  Message message = reply(take_news);
  if (message.contains("error")) throw Error("{}", message["error"].get<std::string>());
  return message;
}

}  // namespace rfiscope
