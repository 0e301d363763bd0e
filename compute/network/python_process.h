// The child process in which networks run, so that no program links a framework, and a network's
// crash is only an Error. Its other end is app/python/network_process.py.

#pragma once

#include <nlohmann/json_fwd.hpp>

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>

#include "core/progress.h"

namespace rfiscope {

class PythonProcess {
 public:
  using Message = nlohmann::json;
  using NewsTaker = std::function<void(const Message&)>;

  /// Starts the program `python`, without waiting for it. If that is empty, it takes
  /// $RFISCOPE_PYTHON, or else python3.
  explicit PythonProcess(const std::string& python);
  PythonProcess(const PythonProcess&) = delete;
  PythonProcess& operator=(const PythonProcess&) = delete;
  /// Kills the child.
  ~PythonProcess();

  /// One thread's turn with the child. `progress` is called with 0 during every wait.
  class Turn {
   public:
    Turn(PythonProcess& process, Progress progress);

    /// Returns memory that the child sees too. What it held before may be lost.
    std::span<float> shared(std::int64_t floats);
    /// Sends a request and returns the reply. Throws an Error if the child refuses it or ends.
    Message ask(const Message& request, const NewsTaker& take_news = nullptr);

   private:
    Message reply(const NewsTaker& take_news);

    PythonProcess& process_;
    Progress progress_;
    std::unique_lock<std::timed_mutex> lock_;
  };

 private:
  /// Owns a file descriptor.
  class Descriptor {
   public:
    explicit Descriptor(int number);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int get() const { return number_; }

   private:
    int number_;
  };

  PythonProcess(std::string python, std::array<int, 2> sockets);
  std::string read_line(const Progress& progress);
  [[noreturn]] void report_end();

  std::string python_;
  Descriptor socket_;
  Descriptor printed_;  ///< What the child prints. Its last line may explain a crash.
  Descriptor shared_file_;
  std::span<float> shared_;
  int child_ = 0;  ///< The process ID, until the child has been waited for.
  std::string ending_;
  std::string received_;
  bool owes_reply_ = false;  ///< Set while a request is unanswered, as after a cancelled turn.
  std::timed_mutex mutex_;
};

}  // namespace rfiscope
