#include "io/row_index.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"

namespace rfiscope {

void RowIndex::add(std::int64_t row, Baseline baseline, double time_jd) {
  if (baseline.ant1 < 0 || baseline.ant2 < 0) {
    throw Error("Row {} of {} has a negative antenna number.", row, file_);
  }
  if (!std::isfinite(time_jd)) throw Error("Row {} of {} has no finite time.", row, file_);
  entries_[baseline].push_back({time_jd, row});
}

std::vector<BaselineRows> RowIndex::finish() && {
  std::vector<BaselineRows> baselines;
  std::map<std::vector<double>, Axis> axes;
  for (auto& [baseline, entries] : entries_) {
    if (!std::ranges::is_sorted(entries, {}, &Entry::time_jd)) {
      std::ranges::stable_sort(entries, {}, &Entry::time_jd);
    }
    std::vector<double> times(entries.size());
    std::vector<std::int64_t> rows(entries.size());
    std::ranges::transform(entries, times.begin(), &Entry::time_jd);
    std::ranges::transform(entries, rows.begin(), &Entry::row);
    entries = std::vector<Entry>();
    const Axis& axis = axes.try_emplace(times, times).first->second;
    baselines.push_back({baseline, axis, std::move(rows)});
  }
  return baselines;
}

Axis distinct_times(std::span<const Track> tracks) {
  std::set<double> times;
  const Axis* previous = nullptr;
  for (const Track& track : tracks) {
    if (previous != nullptr && track.times_jd == *previous) continue;
    previous = &track.times_jd;
    for (int i = 0; i < track.times_jd.size(); ++i) times.insert(track.times_jd[i]);
  }
  return Axis({times.begin(), times.end()});
}

}  // namespace rfiscope
