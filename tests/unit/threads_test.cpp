#include "core/threads.h"

#include <QTemporaryDir>

#include <algorithm>
#include <fstream>
#include <map>
#include <thread>

#include "core/error.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::threads_test {
namespace {

/// Returns the quota of a machine that has these files, or 0 for none.
int quota_with(const std::map<std::string, std::string>& files) {
  const QTemporaryDir directory;
  const std::filesystem::path root = directory.path().toStdString();
  for (const auto& [name, text] : files) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  return processor_quota(root).value_or(0);
}

}  // namespace

class ThreadsTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_tightest_cgroup_sets_the_quota() {
    QCOMPARE(quota_with({}), 0);
    QCOMPARE(quota_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "max 100000"}}),
             0);
    QCOMPARE(quota_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "20000 100000"}}),
             1);
    QCOMPARE(quota_with({{"proc/self/cgroup", "0::/users/job:7"},
                         {"sys/fs/cgroup/users/cpu.max", "250000 100000"},
                         {"sys/fs/cgroup/users/job:7/cpu.max", "800000 100000"},
                         {"sys/fs/cgroup/others/cpu.max", "100000 100000"}}),
             3);
  }

  static void version_1_of_cgroups_sets_it_too() {
    for (const auto& [quota_us, processors] : {std::pair("400000", 4), std::pair("-1", 0)}) {
      QCOMPARE(quota_with({{"proc/self/cgroup", "5:cpuset:/pinned\n4:cpu,cpuacct:/job"},
                           {"sys/fs/cgroup/cpu/pinned/cpu.cfs_quota_us", "100000"},
                           {"sys/fs/cgroup/cpu/pinned/cpu.cfs_period_us", "100000"},
                           {"sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", quota_us},
                           {"sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000"}}),
               processors);
    }
  }

  static void every_task_is_done_once() {
    std::vector<int> visits(1001);
    for_each_task(std::ssize(visits), true, [&](std::int64_t task) { ++visits[task]; });
    QCOMPARE(std::ranges::count(visits, 1), 1001);
  }

  static void loops_may_nest_and_come_from_several_threads() {
    std::atomic<int> visits = 0;
    const auto loop = [&] {
      for (int round = 0; round < 200; ++round) {
        for_each_task(7, true, [&](std::int64_t) {
          for_each_task(3, true, [&](std::int64_t) { ++visits; });
        });
      }
    };
    std::array{std::jthread(loop), std::jthread(loop), std::jthread(loop)}.front().join();
    QCOMPARE(visits, 3 * 200 * 7 * 3);
  }

  static void a_failure_on_any_thread_reaches_the_caller() {
    for (const int failing : {0, 600, 999}) {
      const auto visit = [&](std::int64_t task) {
        if (task == failing) throw Error("Task {} failed.", task);
      };
      QCOMPARE(error_of([&] { for_each_task(1000, true, visit); }),
               fmt::format("Task {} failed.", failing));
    }
    const auto make_room = []() -> int { throw Error("No room."); };
    QCOMPARE(error_of([&] { for_each_task(1000, true, make_room, [](int, std::int64_t) {}); }),
             std::string("No room."));
  }
};

const bool kThreadsRegistered = register_suite<ThreadsTest>("threads", Needs::nothing);

}  // namespace rfiscope::test::threads_test

#include "threads_test.moc"
