// The helper threads behind `share_work`.

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/threads.h"

namespace rfiscope {
namespace {

/// Lets threads wait for a condition on atomic variables.
class Wakeup {
 public:
  template <class Condition>
  void await(const Condition& holds) {
    // Loops often follow each other more quickly than a sleeping thread can be woken.
    constexpr std::chrono::microseconds kAwake{100};
    const auto bedtime = std::chrono::steady_clock::now() + kAwake;
    while (!holds() && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
    if (holds()) return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, holds);
  }

  /// Call it after making the condition true.
  void signal() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
};

thread_local bool is_in_loop = false;  // NOLINT(*-global-variables)

class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    dismissed_ = true;
    called_.signal();
  }

  /// A forked process has none of its parent's threads.
  bool is_inherited() const { return getpid() != process_; }

  void run(int helpers, const std::function<void(Seat)>& work) {
    while (std::ssize(helpers_) < helpers) helpers_.emplace_back([this] { help(); });
    work_ = &work;
    failed_ = false;
    unfinished_ = helpers;
    free_seats_ = helpers;
    called_.signal();
    is_in_loop = true;
    attempt(true);
    is_in_loop = false;
    unfinished_ -= free_seats_.exchange(0);
    finished_.await([this] { return unfinished_ == 0; });
    if (failed_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void attempt(bool is_callers) noexcept {
    try {
      (*work_)({is_callers, failed_});
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void help() {
    is_in_loop = true;
    while (!dismissed_) {
      called_.await([this] { return free_seats_ > 0 || dismissed_; });
      int seats = free_seats_;
      if (seats == 0 || !free_seats_.compare_exchange_strong(seats, seats - 1)) continue;
      attempt(false);
      if (--unfinished_ == 0) finished_.signal();
    }
  }

  pid_t process_ = getpid();
  const std::function<void(Seat)>* work_ = nullptr;
  std::atomic<int> free_seats_ = 0;
  std::atomic<int> unfinished_ = 0;  ///< The seats that are free or at work.
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> dismissed_ = false;
  Wakeup called_;
  Wakeup finished_;
  std::vector<std::jthread> helpers_;  ///< Last member, so the threads end before the others die.
};

/// An inherited team is leaked, since its destructor would wait for ever.
struct Dismiss {
  void operator()(Team* team) const {
    if (!team->is_inherited()) delete team;
  }
};

}  // namespace

void share_work(int threads, const std::function<void(Seat)>& work) {
  if (threads <= 1 || is_in_loop) {
    const std::atomic<bool> failed = false;
    work({true, failed});
    return;
  }
  thread_local std::unique_ptr<Team, Dismiss> team;
  if (!team || team->is_inherited()) team.reset(new Team);
  team->run(threads - 1, work);
}

}  // namespace rfiscope
