#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>
#include <type_traits>

namespace rfiscope {

/// An exception that left a parallel region would end the program, so the first is kept for later.
class FirstFailure {
 public:
  bool happened() const { return happened_; }

  /// Does nothing once a thread has failed.
  template <class Work>
  void attempt(const Work& work) noexcept {
    try {
      if (!happened_) work();
    } catch (...) {
      if (!happened_.exchange(true)) failure_ = std::current_exception();
    }
  }

  /// For after the region.
  void pass_on() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<bool> happened_ = false;
  std::exception_ptr failure_;
};

/// Calls `visit(own, task)` for every task, on all threads if `shared`. Each thread gets its `own`
/// from `make_own()`. The first exception stops the rest and is passed on.
template <class Make, class Visit>
void for_each_task(std::int64_t tasks, bool shared, const Make& make_own, const Visit& visit) {
  FirstFailure failure;
#pragma omp parallel if (shared)
  {
    std::optional<std::invoke_result_t<Make>> own;
#pragma omp for schedule(guided)
    for (std::int64_t task = 0; task < tasks; ++task) {
      failure.attempt([&] { visit(own ? *own : own.emplace(make_own()), task); });
    }
  }
  failure.pass_on();
}

/// Likewise for `visit(task)`.
template <class Visit>
void for_each_task(std::int64_t tasks, bool shared, const Visit& visit) {
  for_each_task(tasks, shared, [] { return 0; }, [&](int, std::int64_t task) { visit(task); });
}

}  // namespace rfiscope
