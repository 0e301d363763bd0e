#include "io/row_index.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace rfiscope {

void RowIndex::add(const Row& row) {
  if (row.baseline && (row.baseline->ant1 < 0 || row.baseline->ant2 < 0)) {
    throw Error("Row {} of {} has a negative antenna number.", rows_, file_);
  }
  if (!std::isfinite(row.time_jd)) throw Error("Row {} of {} has no finite time.", rows_, file_);
  const Key key{row.band, row.baseline.value_or(Baseline{}), row.feed};
  Bin* bin = last_ != nullptr ? last_->successor : nullptr;
  if (bin == nullptr || bin->key != key) bin = &bins_.try_emplace(key, Bin{key}).first->second;
  if (last_ != nullptr) last_->successor = bin;
  last_ = bin;
  bin->entries.push_back({row.time_jd, rows_++, row.stint});
}

TrackRows RowIndex::finish(Catalogue& catalogue) && {
  if (rows_ == 0) throw Error("{} has no rows of data.", file_);
  TrackRows all;
  all.rows_.reserve(rows_);
  std::map<std::vector<double>, Axis> axes;
  std::map<std::vector<Stint>, Stints> stint_lists;
  for (auto& [key, bin] : bins_) {
    std::vector<Entry> entries = std::move(bin.entries);
    if (!std::ranges::is_sorted(entries, {}, &Entry::time_jd)) {
      std::ranges::stable_sort(entries, {}, &Entry::time_jd);
    }
    std::ranges::transform(entries, std::back_inserter(all.rows_), &Entry::row);
    all.starts_.push_back(all.rows_.size());

    std::vector<double> times(entries.size());
    std::vector<Stint> stints(entries.size());
    std::ranges::transform(entries, times.begin(), &Entry::time_jd);
    std::ranges::transform(entries, stints.begin(), &Entry::stint);
    const auto [band, baseline, feed] = key;
    if (!all.repeats_ && std::ranges::adjacent_find(times) != times.end()) {
      all.repeats_ = true;
      catalogue.warnings.push_back(fmt::format(
          "{} has several rows for one baseline and time; they lie side by side in its waterfall.",
          file_));
    }
    Stints& shared = stint_lists[stints];
    if (!shared) shared = std::make_shared<const std::vector<Stint>>(std::move(stints));
    catalogue.tracks.push_back({.band = band,
                                .baseline = baseline,
                                .times_jd = axes.try_emplace(times, times).first->second,
                                .index = feed,
                                .stints = shared});
  }

  std::vector<double> times;
  for (const auto& [own, axis] : axes) times.insert(times.end(), own.begin(), own.end());
  std::ranges::sort(times);
  catalogue.times_jd = Axis({times.begin(), std::unique(times.begin(), times.end())});
  for (const auto& [stints, shared] : stint_lists) {
    for (const auto [scan, field] : stints) {
      if (scan != Stint::kNone) catalogue.scans.insert(scan);
      if (field != Stint::kNone) catalogue.fields.try_emplace(field);
    }
  }
  return all;
}

void repeat_tracks_in_bands(Catalogue& catalogue) {
  const std::vector<Track> first = catalogue.tracks;
  catalogue.tracks.reserve(first.size() * catalogue.bands.size());
  for (int band = 1; band < std::ssize(catalogue.bands); ++band) {
    for (const Track& track : first) catalogue.tracks.emplace_back(track).band = band;
  }
}

}  // namespace rfiscope
