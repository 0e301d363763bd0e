#include "catalogue/row_index.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"

namespace rfiscope {

int RowIndex::bin_of(const Key& key) {
  // New keys mostly come in order.
  const int bin = bins_by_key_.try_emplace(bins_by_key_.end(), key, bins_.size())->second;
  if (bin == std::ssize(bins_)) bins_.push_back({key});
  return bin;
}

void RowIndex::add(const Row& row) {
  if (row.baseline && (row.baseline->ant1 < 0 || row.baseline->ant2 < 0))
    throw Error("Row {} of {} has a negative antenna number.", entries_.size(), file_);
  if (!std::isfinite(row.time_jd))
    throw Error("Row {} of {} has no finite time.", entries_.size(), file_);
  const Key key{row.band, row.baseline.value_or(Baseline{}), {row.receivers}};
  const int last = entries_.empty() ? bin_of(key) : entries_.back().bin;
  const int bin = bins_[bins_[last].successor].key == key ? bins_[last].successor : bin_of(key);
  bins_[last].successor = bin;
  entries_.push_back({row.time_jd, row.scan_field, bin});
}

TrackRows RowIndex::sorted_rows() const {
  std::vector<std::int64_t> next(bins_.size());
  for (const Entry& entry : entries_) ++next[entry.bin];
  std::vector<std::int64_t> starts{0};
  for (const auto& [key, bin] : bins_by_key_) {
    const std::int64_t count = std::exchange(next[bin], starts.back());
    if (count > 0) starts.push_back(starts.back() + count);
  }
  std::vector<std::int64_t> rows(entries_.size());
  for (std::int64_t row = 0; const Entry& entry : entries_) rows[next[entry.bin]++] = row++;
  const auto time_of = [this](std::int64_t row) { return entries_[row].time_jd; };
  for (std::size_t track = 0; track + 1 < starts.size(); ++track) {
    const std::span own(rows.begin() + starts[track], rows.begin() + starts[track + 1]);
    if (!std::ranges::is_sorted(own, {}, time_of)) std::ranges::stable_sort(own, {}, time_of);
  }
  TrackRows sorted;
  sorted.rows_ = std::move(rows);
  sorted.starts_ = std::move(starts);
  return sorted;
}

bool RowIndex::split_simultaneous_rows(const TrackRows& rows) {
  bool repeats = false;
  bool fields_share_times = false;
  for (std::size_t track = 0; track < rows.size(); ++track) {
    const std::span own = rows[track];
    // Without baselines, equal times only mean that samples are closer than a Julian date resolves.
    for (std::size_t i = 1; std::get<Baseline>(key_of(own)).known() && i < own.size(); ++i) {
      const Entry& before = entries_[own[i - 1]];
      if (entries_[own[i]].time_jd != before.time_jd) continue;
      repeats = true;
      fields_share_times |= entries_[own[i]].scan_field.field != before.scan_field.field;
    }
  }
  if (!repeats) return false;

  std::map<Key, double> latest_times;
  for (const std::int64_t row : rows.rows_) {
    Entry& entry = entries_[row];
    Key key = bins_[entry.bin].key;
    auto& variant = std::get<VariantKey>(key);
    if (fields_share_times) variant.field = entry.scan_field.field;
    while (latest_times.contains(key) && latest_times[key] == entry.time_jd) ++variant.repeat;
    latest_times[key] = entry.time_jd;
    entry.bin = bin_of(key);
  }
  return true;
}

auto RowIndex::number_variants(const TrackRows& rows, Catalogue& catalogue) const
    -> std::map<VariantKey, int> {
  std::map<VariantKey, int> numbers;
  bool several = antenna_names_.size() > 1;
  for (std::size_t track = 0; track < rows.size(); ++track) {
    const auto& [band, baseline, variant] = key_of(rows[track]);
    numbers[variant] = 0;
    if (track == 0) continue;
    const Key& previous = key_of(rows[track - 1]);
    several |= previous == Key(band, baseline, std::get<VariantKey>(previous));
  }
  if (!several) return numbers;

  const VariantKey first = numbers.begin()->first;
  const auto varies = [&](auto part_of) {
    return std::ranges::any_of(
        numbers, [&](const auto& entry) { return part_of(entry.first) != part_of(first); });
  };
  const bool subarrays = varies([](VariantKey key) { return key.receivers.subarray; });
  const bool feeds =
      varies([](VariantKey key) { return std::pair(key.receivers.feed1, key.receivers.feed2); });
  // A variant that differs only by its feed takes the feed's number; the others are numbered after.
  const auto is_a_feed = [&](VariantKey key) {
    const int feed = key.receivers.feed1;
    return feed >= 0 && feed < INT16_MAX &&
           key == VariantKey{{first.receivers.subarray, feed, feed}, first.field};
  };
  int next = 0;
  for (const auto& [key, number] : numbers) {
    if (is_a_feed(key)) next = key.receivers.feed1 + 1;
  }
  for (auto& [key, number] : numbers) {
    const auto [subarray, feed1, feed2] = key.receivers;
    number = is_a_feed(key) ? feed1 : next++;
    std::vector<std::string> words;
    if (subarrays) words.push_back(fmt::format("subarray {}", subarray));
    if (feeds && feed1 == feed2) words.push_back(fmt::format("feed {}", feed1));
    if (feeds && feed1 != feed2) words.push_back(fmt::format("feeds {}-{}", feed1, feed2));
    if (key.field != ScanField::kNone) words.push_back(fmt::format("field {}", key.field));
    if (key.repeat > 0) words.push_back(fmt::format("repeat {}", key.repeat));
    Variant& variant = catalogue.variants[number];
    variant.name = fmt::format("{}", fmt::join(words, ", "));
    if (antenna_names_.contains(subarray)) variant.antenna_names = antenna_names_.at(subarray);
  }
  return numbers;
}

Timeline RowIndex::timeline_of(std::span<const std::int64_t> rows) const {
  std::vector<PreciseCoordinate> times(rows.size());
  std::vector<ScanField> scan_fields(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    times[i] = entries_[rows[i]].time_jd;
    scan_fields[i] = entries_[rows[i]].scan_field;
  }
  return {Axis::precise(std::move(times)), std::move(scan_fields)};
}

TrackRows RowIndex::finish(Catalogue& catalogue) && {
  if (entries_.empty()) throw Error("{} has no rows of data.", file_);
  TrackRows rows = sorted_rows();
  if (split_simultaneous_rows(rows)) rows = sorted_rows();
  const std::map<VariantKey, int> numbers = number_variants(rows, catalogue);

  using Rows = std::span<const std::int64_t>;
  const auto earlier = [this](Rows a, Rows b) {
    const auto moment = [this](std::int64_t row) {
      return std::tie(entries_[row].time_jd, entries_[row].scan_field);
    };
    return std::ranges::lexicographical_compare(a, b, {}, moment, moment);
  };
  std::map<Rows, int, decltype(earlier)> timelines(earlier);
  std::vector<BaselineTrack> tracks(rows.size());
  for (std::size_t track = 0; track < rows.size(); ++track) {
    const auto [timeline, fresh] = timelines.try_emplace(rows[track], timelines.size());
    if (fresh) catalogue.timelines.push_back(timeline_of(rows[track]));
    const auto& [band, baseline, variant] = key_of(rows[track]);
    tracks[track] = {band, baseline, timeline->second, numbers.at(variant)};
  }
  catalogue.tracks = std::move(tracks);
  entries_ = {};

  std::vector<double> times;
  for (const auto& [own, scan_fields] : catalogue.timelines) {
    for (int time = 0; time < own.size(); ++time) times.push_back(own[time]);
    for (const auto [scan, field] : scan_fields) {
      if (scan != ScanField::kNone) catalogue.scans.insert(scan);
      if (field != ScanField::kNone) catalogue.fields.try_emplace(field);
    }
  }
  std::ranges::sort(times);
  catalogue.times_jd = Axis::precise({times.begin(), std::unique(times.begin(), times.end())});
  return rows;
}

void repeat_tracks_in_bands(Catalogue& catalogue) {
  if (catalogue.bands.size() == 1) return;
  std::vector<BaselineTrack> tracks;
  for (int band = 0; band < std::ssize(catalogue.bands); ++band) {
    for (const BaselineTrack& track : catalogue.tracks) tracks.emplace_back(track).band = band;
  }
  catalogue.tracks = std::move(tracks);
}

}  // namespace rfiscope
