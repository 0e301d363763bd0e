#include "core/threads.h"

#include <sched.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "core/text.h"

namespace rfiscope {
namespace {

/// The quota that one group sets, in whole processors, or INT_MAX.
int quota_of_group(const std::filesystem::path& group) {
  // Version 1 of cgroups has two files and -1 for no quota; version 2 has one file and "max".
  std::int64_t quota_us = 0;
  std::int64_t period_us = 0;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota_us;
  std::ifstream(group / "cpu.cfs_period_us") >> period_us;
  std::ifstream(group / "cpu.max") >> quota_us >> period_us;
  if (quota_us <= 0 || period_us <= 0) return INT_MAX;
  return static_cast<int>(std::min<std::int64_t>((quota_us - 1) / period_us + 1, INT_MAX));
}

int usable_processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : static_cast<int>(std::thread::hardware_concurrency());
}

std::atomic<int>& chosen_threads() {
  static std::atomic<int> threads = [] {
    constexpr int kMostThreads = 1024;
    // Job scripts set this for all their programs. Numbers after a comma are for nested loops.
    const char* asked = std::getenv("OMP_NUM_THREADS");
    const int number = asked != nullptr ? std::atoi(asked) : 0;  // NOLINT(cert-err34-c)
    if (number > 0) return std::min(number, kMostThreads);
    return std::min(usable_processors(), processor_quota().value_or(INT_MAX));
  }();
  return threads;
}

}  // namespace

std::optional<int> processor_quota(const std::filesystem::path& root) {
  int least = INT_MAX;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(memberships, number, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ','), "cpu") == 0) continue;
    // Any group above this one may set the quota. A container sees its own group as the topmost.
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    least = std::min(least, quota_of_group(group));
    for (const auto& part : std::filesystem::path(path).relative_path())
      least = std::min(least, quota_of_group(group /= part));
  }
  return least == INT_MAX ? std::nullopt : std::optional(least);
}

int thread_count() {
  return chosen_threads();
}

void set_thread_count(int threads) {
  chosen_threads() = threads;
}

}  // namespace rfiscope
