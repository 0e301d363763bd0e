// How many threads to use, and loops that share their tasks among them.
//
// Each calling thread has its own team of helpers, which sleep after a moment without work. OpenMP
// is not used because its idle threads spin for milliseconds, and so occupy every processor while a
// GPU or a disk does the work.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

namespace rfiscope {

/// Returns how many processors' time the process's cgroups allow, rounded up, if they limit it.
/// `root` holds the directories proc and sys.
std::optional<int> processor_quota(const std::filesystem::path& root = "/");

/// The threads for a loop: OMP_NUM_THREADS, or else the usable processors within the quota.
int thread_count();
void set_thread_count(int threads);

/// One thread's part in a loop.
struct Seat {
  bool is_callers;                  ///< Whether this is the thread that began the loop.
  const std::atomic<bool>& failed;  ///< Whether any of the loop's threads has thrown.
};

/// Calls `work` on this thread, and on as many of `threads - 1` helpers as arrive before that call
/// ends. The calls must therefore take their tasks from a common counter. The first exception is
/// rethrown. A loop inside a loop runs on its one thread.
void share_work(int threads, const std::function<void(Seat)>& work);

/// Calls `visit(state, task)` for every task, on all threads if `threaded`. Each thread gets its
/// own `state` from `make_state()`. The first exception skips the other tasks.
template <class Make, class Visit>
void for_each_task(std::int64_t tasks, bool threaded, const Make& make_state, const Visit& visit) {
  const auto threads =
      static_cast<int>(threaded ? std::min<std::int64_t>(thread_count(), tasks) : 1);
  std::atomic<std::int64_t> next = 0;
  share_work(threads, [&](Seat seat) {
    if (next >= tasks) return;
    auto state = make_state();
    // Threads take ever fewer tasks at a time, so that they end together.
    while (next < tasks) {
      const std::int64_t count = std::max<std::int64_t>(1, (tasks - next) / (2 * threads));
      const std::int64_t first = next.fetch_add(count);
      for (std::int64_t task = first; task < std::min(first + count, tasks) && !seat.failed; ++task)
        visit(state, task);
    }
  });
}

/// Calls `visit(task)` in the same way, without per-thread state.
template <class Visit>
void for_each_task(std::int64_t tasks, bool threaded, const Visit& visit) {
  for_each_task(tasks, threaded, [] { return 0; }, [&](int, std::int64_t task) { visit(task); });
}

}  // namespace rfiscope
