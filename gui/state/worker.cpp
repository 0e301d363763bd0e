#include "gui/state/worker.h"

#include <chrono>

#include "engine/run.h"

namespace rfiscope::gui {

Worker::Worker(Older older) : older_(older) {
  thread_.setMaxThreadCount(1);
  thread_.setExpiryTimeout(-1);  // Its OpenMP team lives as long as it does.
}

Worker::~Worker() {
  ++newest_;
  if (older_ != Older::completed) thread_.clear();
  thread_.waitForDone();
}

Worker::Sequel Worker::attempt(const Job& job, int number) {
  const auto safe_until = std::chrono::steady_clock::now() +
                          std::chrono::milliseconds(older_ == Older::graced ? 250 : 0);
  const auto outdated = [this, number] { return older_ != Older::completed && number != newest_; };
  int reported = -1;
  const Progress progress = [&](double share) {
    if (outdated() && std::chrono::steady_clock::now() >= safe_until) throw Cancelled();
    const int percent = static_cast<int>(100 * share);
    if (std::exchange(reported, percent) != percent) emit progressed(percent);
  };
  const auto failure = [this, outdated](const QString& sentence, int stage = -1) -> Sequel {
    return [=, this] {
      if (!outdated()) emit failed(sentence, stage);
    };
  };
  try {
    return [=, this, sequel = job(progress)] {
      if (sequel && (older_ != Older::dropped || !outdated())) sequel();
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
  const int number = ++newest_;
  if (older_ != Older::completed) thread_.clear();
  thread_.start([this, number, job = std::move(job)] {
    const auto deliver = [this, number, sequel = attempt(job, number)] {
      answered_ = number;
      if (sequel) sequel();
      if (!busy()) emit finished();
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
  });
  emit submitted();
}

void Worker::cancel() {
  submit([](const Progress&) { return Sequel(); });
}

}  // namespace rfiscope::gui
