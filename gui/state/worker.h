#pragma once

#include <QObject>
#include <QThreadPool>

#include <atomic>
#include <chrono>

#include "core/progress.h"

namespace rfiscope::gui {

/// A thread on which the newest job wins: one that waits is dropped, and one that runs is stopped.
class Worker : public QObject {
  Q_OBJECT

 public:
  /// What is left to do on the GUI thread.
  using Sequel = std::function<void()>;
  using Job = std::function<Sequel(const Progress&)>;

  /// A job that ends within `grace` of its start is delivered even if a newer one has come, or a
  /// slider that keeps moving would never be shown.
  explicit Worker(std::chrono::milliseconds grace = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() override;

  void submit(Job job);
  void cancel();
  bool busy() const { return answered_ != newest_; }

 signals:
  void submitted();
  void progressed(int percent);
  /// `stage` is -1 unless the fault is one stage's.
  void failed(const QString& sentence, int stage);
  /// Not for a job that a newer one has replaced.
  void finished();

 private:
  Sequel attempt(const Job& job, int number);

  std::chrono::milliseconds grace_;
  std::atomic<int> newest_ = 0;
  int answered_ = 0;
  QThreadPool thread_;
};

}  // namespace rfiscope::gui
