#include "storage/parallel_reading.h"

#include <atomic>

#include "core/threads.h"

namespace rfiscope {

void read_in_parallel(std::int64_t tasks, const Progress& progress,
                      const std::function<void(std::int64_t task, Scratch&)>& read,
                      const std::function<void(std::int64_t task)>& prefetch) {
  constexpr std::int64_t kTasksAhead = 64;
  for (std::int64_t i = 1; prefetch && i < std::min(tasks, kTasksAhead); ++i) prefetch(i);
  constexpr int kMostThreads = 8;
  std::atomic<std::int64_t> next = 0;
  share_work(tasks > 1 ? std::min(thread_count(), kMostThreads) : 1, [&](Seat seat) {
    Scratch scratch;
    for (std::int64_t task = next++; task < tasks && !seat.failed; task = next++) {
      if (seat.is_callers) progress(static_cast<double>(task) / static_cast<double>(tasks));
      if (prefetch && task + kTasksAhead < tasks) prefetch(task + kTasksAhead);
      read(task, scratch);
    }
  });
}

}  // namespace rfiscope
