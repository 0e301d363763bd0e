#include "core/threads.h"

#include <omp.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <fstream>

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
  static const int most =
      std::getenv("OMP_NUM_THREADS") != nullptr ? INT_MAX : processor_quota().value_or(INT_MAX);
  return std::min(omp_get_max_threads(), most);
}

}  // namespace rfiscope
