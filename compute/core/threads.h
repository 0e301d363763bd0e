// How many threads to use, and OpenMP loops that carry exceptions back to the calling thread.

#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <optional>
#include <type_traits>

namespace rfiscope {

/// Returns how many processors' time the process's cgroups allow, rounded up, if they limit it.
/// `root` holds the directories proc and sys.
std::optional<int> processor_quota(const std::filesystem::path& root = "/");

/// The threads for a parallel region: OMP_NUM_THREADS, or else the processors within the quota.
/// OpenMP counts only the processors, so every region must name this in its `num_threads`.
int thread_count();

/// Keeps the first exception of a parallel region, where an escaping one would end the program.
class FirstFailure {
 public:
  bool happened() const { return happened_; }

  /// Runs `work`, unless a thread has already failed.
  template <class Work>
  void attempt(const Work& work) noexcept {
    try {
      if (!happened_) work();
    } catch (...) {
      if (!happened_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<bool> happened_ = false;
  std::exception_ptr failure_;
};

/// Calls `visit(state, task)` for every task, on all threads if `threaded`. Each thread gets its
/// own `state` from `make_state()`. The first exception skips the other tasks and is rethrown.
template <class Make, class Visit>
void for_each_task(std::int64_t tasks, bool threaded, const Make& make_state, const Visit& visit) {
  FirstFailure failure;
#pragma omp parallel if (threaded) num_threads(thread_count())
  {
    std::optional<std::invoke_result_t<Make>> state;
#pragma omp for schedule(guided)
    for (std::int64_t task = 0; task < tasks; ++task) {
      failure.attempt([&] { visit(state ? *state : state.emplace(make_state()), task); });
    }
  }
  failure.rethrow();
}

/// Calls `visit(task)` in the same way, without per-thread state.
template <class Visit>
void for_each_task(std::int64_t tasks, bool threaded, const Visit& visit) {
  for_each_task(tasks, threaded, [] { return 0; }, [&](int, std::int64_t task) { visit(task); });
}

}  // namespace rfiscope
