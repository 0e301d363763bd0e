#pragma once

#include <QObject>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/progress.h"

namespace rfiscope::gui {

/// A thread for jobs, on which the newest wins: one that waits is dropped, and one that runs is
/// stopped.
class Worker : public QObject {
  Q_OBJECT

 public:
  /// What is left to do on the GUI thread.
  using Sequel = std::function<void()>;
  using Job = std::function<Sequel(const Progress&)>;

  /// What becomes of a job once a newer one has come.
  enum class Older : std::uint8_t {
    dropped,    ///< Even if it is done.
    stopped,    ///< If it is done all the same, it is delivered.
    graced,     ///< It has a moment to finish, or a slider that keeps moving would never be shown.
    completed,  ///< All run in turn.
  };

  explicit Worker(Older older = Older::stopped);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() override;

  void submit(Job job);
  void cancel();
  /// For a job that has something to show before it ends.
  void post(Sequel sequel);
  bool busy() const { return answered_ != newest_; }

 signals:
  void submitted();
  void progressed(int percent);
  /// `stage` is -1 unless the fault is one stage's.
  void failed(const QString& sentence, int stage);
  /// In place of `failed`, and for a replaced job too.
  void gpu_failed(const QString& cause);
  /// Not for a job that a newer one has replaced.
  void finished();

  void posted(QPrivateSignal);

 private:
  void work(const std::stop_token& stop);
  Sequel attempt(const Job& job, int number);
  void deliver();

  Older older_;
  std::atomic<int> newest_ = 0;
  int answered_ = 0;
  // Not Qt's pool and events, whose locks ThreadSanitizer cannot see.
  std::mutex mutex_;
  std::condition_variable_any wanted_;
  std::deque<std::pair<int, Job>> jobs_;
  std::deque<Sequel> sequels_;
  std::jthread thread_;
};

}  // namespace rfiscope::gui
