#include "gui/state/worker.h"

#include <sys/resource.h>

#include <chrono>

#include "engine/run.h"

namespace rfiscope::gui {
namespace {

template <class T>
T take_first(std::deque<T>& queue) {
  T first = std::move(queue.front());
  queue.pop_front();
  return first;
}

}  // namespace

Worker::Worker(WhenReplaced when_replaced)
    : when_replaced_(when_replaced), thread_([this](const std::stop_token& stop) { work(stop); }) {
  connect(this, &Worker::posted, this, &Worker::deliver, Qt::QueuedConnection);
}

Worker::~Worker() {
  const std::scoped_lock lock(mutex_);
  ++newest_;
  if (when_replaced_ != WhenReplaced::completed) jobs_.clear();
}

void Worker::work(const std::stop_token& stop) {
  // With every core at work, the window's own thread must still come first. Linux lowers only this
  // thread's priority, and that of the helper threads which it starts.
  constexpr int kNiceness = 5;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!wanted_.wait(lock, stop, [this] { return !jobs_.empty(); })) return;
    const auto [number, job] = take_first(jobs_);
    lock.unlock();
    post([this, number, continuation = attempt(job, number)] {
      answered_ = number;
      if (continuation) continuation();
      if (!busy()) emit finished();
    });
  }
}

void Worker::post(Continuation continuation) {
  const std::scoped_lock lock(mutex_);
  continuations_.push_back(std::move(continuation));
  emit posted(QPrivateSignal());
}

void Worker::deliver() {
  std::unique_lock lock(mutex_);
  const Continuation continuation = take_first(continuations_);
  lock.unlock();
  continuation();
}

Worker::Continuation Worker::attempt(const Job& job, int number) {
  const auto safe_until =
      std::chrono::steady_clock::now() +
      std::chrono::milliseconds(when_replaced_ == WhenReplaced::stopped_late ? 250 : 0);
  const auto outdated = [this, number] {
    return when_replaced_ != WhenReplaced::completed && number != newest_;
  };
  int reported = -1;
  const Progress progress = [&](double share) {
    if (outdated() && std::chrono::steady_clock::now() >= safe_until) throw Cancelled();
    const int percent = static_cast<int>(100 * share);
    if (std::exchange(reported, percent) != percent) emit progressed(percent);
  };
  const auto failure = [this, outdated](const QString& sentence, int stage = -1) -> Continuation {
    return [=, this] {
      if (!outdated()) emit failed(sentence, stage);
    };
  };
  try {
    return [=, this, continuation = job(progress)] {
      if (continuation && (when_replaced_ != WhenReplaced::dropped || !outdated())) continuation();
    };
  } catch (const Cancelled&) {
    return {};
  } catch (const GpuError& problem) {
    return [this, cause = QString::fromStdString(problem.cause)] { emit gpu_failed(cause); };
  } catch (const StageError& problem) {
    return failure(problem.what(), problem.stage);
  } catch (const std::bad_alloc&) {
    return failure("There is not enough memory; select less data.");
  } catch (const std::exception& problem) {
    return failure(problem.what());
  }
}

void Worker::submit(Job job) {
  std::unique_lock lock(mutex_);
  if (when_replaced_ != WhenReplaced::completed) jobs_.clear();
  jobs_.emplace_back(++newest_, std::move(job));
  lock.unlock();
  wanted_.notify_one();
  emit submitted();
}

void Worker::cancel() {
  submit([](const Progress&) { return Continuation(); });
}

}  // namespace rfiscope::gui
