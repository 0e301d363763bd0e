#include "io/parallel.h"

#include <omp.h>

#include <atomic>
#include <exception>

namespace rfiscope {

void read_in_parallel(std::int64_t tasks, const Progress& progress,
                      const std::function<void(std::int64_t task, Scratch&)>& read,
                      const std::function<void(std::int64_t task)>& expect) {
  constexpr std::int64_t kTasksAhead = 64;
  for (std::int64_t task = 1; expect && task < std::min(tasks, kTasksAhead); ++task) expect(task);
  constexpr int kMostThreads = 8;
  std::atomic<std::int64_t> next = 0;
  std::exception_ptr failure;
#pragma omp parallel if (tasks > 1) num_threads(std::min(omp_get_max_threads(), kMostThreads))
  try {
    Scratch scratch;
    for (std::int64_t task = next++; task < tasks; task = next++) {
      if (omp_get_thread_num() == 0)
        progress(static_cast<double>(task) / static_cast<double>(tasks));
      if (expect && task + kTasksAhead < tasks) expect(task + kTasksAhead);
      read(task, scratch);
    }
  } catch (...) {
    next = tasks;
#pragma omp critical
    if (!failure) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rfiscope
