#include <fmt/ranges.h>
#include <malloc.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QTest>
#include <QTimer>

#include <algorithm>
#include <ctime>

#include "bench/bench.h"
#include "config/pipeline_file.h"
#include "core/host_memory.h"
#include "gui/theme.h"
#include "monkey/monkey.h"

namespace rfiscope::bench {
namespace {

/// Tells a leak from freed memory that is kept for reuse. It leaves out large images.
std::size_t heap_bytes_in_use() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();  // It counts only up to 2 GB.
#endif
  return heap.uordblks + heap.hblkhd;
}

/// Tells a thread that is held by its work from one that waits for a processor or a lock.
double thread_ms() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return 1e3 * static_cast<double>(used.tv_sec) + 1e-6 * static_cast<double>(used.tv_nsec);
}

}  // namespace

void endure(Device device, int seconds, int seed) {
  constexpr double kNoticeableMs = 50;
  constexpr int kReadings = 10;
  gui::apply_theme(gui::Theme::dark);
  gui::Workspace workspace(backends_on(device), load_pipeline("default"));
  gui::MainWindow window(workspace);
  window.show();
  workspace.open({});
  test::Monkey monkey(window, workspace, seed);

  // A timer that is always due runs late by as long as the thread is held.
  QString action = "the start";
  std::multimap<double, QString, std::greater<>> holds;
  QElapsedTimer since_beat;
  double worked_ms = 0;
  QTimer heart;
  QObject::connect(&heart, &QTimer::timeout, [&] {
    const double held_ms = static_cast<double>(since_beat.nsecsElapsed()) / 1e6;
    const double before_ms = std::exchange(worked_ms, thread_ms());
    const double busy_ms = worked_ms - before_ms;
    if (held_ms > kNoticeableMs)
      holds.emplace(held_ms,
                    QString("%1, of which it worked %2 ms").arg(action).arg(qRound(busy_ms)));
    since_beat.start();
  });
  QTest::qWait(3000);
  since_beat.start();
  worked_ms = thread_ms();
  heart.start(2);

  int actions = 0;
  int frames = 0;
  QObject::connect(&workspace, &gui::Workspace::frame_ready, &heart, [&] { ++frames; });
  std::vector<std::int64_t> resident_mb;
  std::vector<std::size_t> heap_mb;
  QElapsedTimer clock;
  clock.start();
  monkey.play([&](const QString& next) {
    action = next;
    ++actions;
    if (clock.elapsed() * kReadings >= 1000 * seconds * (std::ssize(resident_mb) + 1)) {
      resident_mb.push_back(resident_bytes() / 1'000'000);
      heap_mb.push_back(heap_bytes_in_use() / 1'000'000);
    }
    return clock.elapsed() >= 1000 * seconds;
  });
  heart.stop();
  fmt::print("{} actions and {} frames; resident MB at each tenth: {}\n", actions, frames,
             fmt::join(resident_mb, " "));
  fmt::print("MB of the heap in use at each tenth: {}\n", fmt::join(heap_mb, " "));
  fmt::print("the GUI thread was held over {} ms {} times\n", kNoticeableMs, holds.size());
  for (int listed = 0; const auto& [held_ms, name] : holds) {
    if (listed++ < 2 * kReadings) fmt::print("  {:.0f} ms after {}\n", held_ms, name.toStdString());
  }

  workspace.change_request([](FrameRequest& request) { request.subject.page = Page::channels; });
  workspace.replace_pipeline(load_pipeline("default"));
  QTest::qWait(5000);
  QEventLoop idle;
  QTimer::singleShot(5000, &idle, &QEventLoop::quit);
  const std::clock_t before = std::clock();
  idle.exec();
  fmt::print("CPU time in 5 idle seconds: {:.1f} ms\n",
             1e3 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
}

}  // namespace rfiscope::bench
