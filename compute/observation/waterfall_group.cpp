#include "observation/waterfall_group.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rfiscope {

auto WaterfallGroup::Pol::products() const -> std::vector<Product> {
  if (terms.empty()) return {static_cast<const Product&>(*this)};
  return {terms.front().first, terms.back().first};
}

Layout WaterfallGroup::image_layout() const {
  Layout whole = layout();
  if (cube) whole.depth = static_cast<int>(pols.size());
  return whole;
}

bool WaterfallGroup::holds_powers(int pol) const {
  const std::string& name = pols[pol].name;
  return baseline.is_auto() && !name.empty() && name.front() == name.back();
}

Axis WaterfallGroup::axis(int index) const {
  if (index == kSliceAxis) return Axis::unknown(image_layout().slices());
  return index == kRowAxis ? frequencies_hz : times_jd;
}

Axis WaterfallGroup::shown_axis(int index) const {
  return index == kColAxis ? times_jd.shifted(-time_scale.days_ahead(times_jd.front()))
                           : axis(index);
}

WaterfallInfo WaterfallGroup::info(bool painted) const {
  // A filterbank's start is stored as a Modified Julian Date, which has more digits to spare.
  const double rounding_days = times_jd.step() != 0 ? 2e-11 : 2e-9;
  std::vector<int> file_starts;
  for (int before = 0; const Segment& segment : segments) {
    if (before > 0 && segment.times.count > 0) file_starts.push_back(before);
    before += segment.times.count;
  }
  return {integers,
          {false, !frequencies_hz.even(), !times_jd.even(rounding_days)},
          times_jd.known(),
          images(),
          scan_starts ? *scan_starts : std::vector<int>(),
          painted,
          std::move(file_starts)};
}

WaterfallAxes WaterfallGroup::axes() const {
  WaterfallAxes all{frequencies_hz, times_jd, channels.first, {}, baseline.is_auto()};
  if (baseline.known()) all.window = {series, spw, index};
  return all;
}

std::vector<Break> WaterfallGroup::breaks() const {
  const WaterfallInfo own = info();
  std::vector<Break> found;
  if (own.scan_starts.empty() && !own.uneven[kColAxis]) return found;
  for (int time = 1; time < times_jd.size(); ++time) {
    const bool new_scan = std::ranges::binary_search(own.scan_starts, time);
    if (new_scan || times_jd.step_to(time) > 1.5 * times_jd.spacing())
      found.push_back({time, new_scan});
  }
  return found;
}

WaterfallGroup WaterfallGroup::part(Point corner, Shape shape) const {
  WaterfallGroup part = *this;
  part.tile = nullptr;
  part.channels = {channels.first + corner.row, shape.rows};
  part.frequencies_hz = frequencies_hz.slice({corner.row, shape.rows});
  part.times_jd = times_jd.slice({corner.col, shape.cols});
  if (scan_starts) {
    std::vector<int> starts;
    for (const int start : *scan_starts) {
      if (start > corner.col && start < corner.col + shape.cols)
        starts.push_back(start - corner.col);
    }
    part.scan_starts = std::make_shared<const std::vector<int>>(std::move(starts));
  }
  std::vector<Segment> kept_segments;
  for (int before = 0; const auto& [file, times] : segments) {
    const Span kept = Span{corner.col, shape.cols}.within({before, times.count});
    if (kept.count > 0)
      kept_segments.push_back({file, {times.first + kept.first - before, kept.count}});
    before += times.count;
  }
  part.segments = std::move(kept_segments);
  return part;
}

Shape WaterfallGroup::shape_within(std::int64_t samples) const {
  constexpr std::int64_t kFewestTimes = 128;
  const Shape whole = layout().shape;
  samples = std::max(samples, kFewestTimes);
  const auto cols =
      std::min<std::int64_t>(whole.cols, std::max(kFewestTimes, samples / whole.rows));
  return {static_cast<int>(std::min<std::int64_t>(whole.rows, samples / cols)),
          static_cast<int>(cols)};
}

std::string name_of(const WaterfallGroup& group) {
  if (!group.baseline.known()) return fmt::format("image {}", group.index);
  const bool named = group.variant && !group.variant->empty();
  return name_of(group.baseline) + (named ? " " + *group.variant : "");
}

Shape largest_of(std::span<const WaterfallGroup> groups) {
  Shape largest;
  for (const WaterfallGroup& group : groups)
    largest = {std::max(largest.rows, group.channels.count),
               std::max(largest.cols, group.times_jd.size())};
  return largest;
}

std::int64_t samples_of(std::span<const WaterfallGroup> groups) {
  std::int64_t samples = 0;
  for (const WaterfallGroup& group : groups)
    samples += group.layout().shape.samples() * std::ssize(group.pols);
  return samples;
}

WaterfallGroup group_with_all_times(std::span<const WaterfallGroup> all,
                                    std::span<const int> members) {
  const auto length = [&](int group) { return all[group].times_jd.size(); };
  WaterfallGroup whole = all[std::ranges::max(members, {}, length)];
  if (!whole.times_jd.known()) return whole;
  std::set<double> missing;
  const Axis* previous = &whole.times_jd;
  for (const int member : members) {
    const Axis& own = all[member].times_jd;
    for (int time = 0; time < own.size() && own != *previous; ++time) {
      if (times_between(whole.times_jd, {own[time], own[time]}).count == 0)
        missing.insert(own[time]);
    }
    previous = &own;
  }
  if (missing.empty()) return whole;
  for (int time = 0; time < whole.times_jd.size(); ++time) missing.insert(whole.times_jd[time]);
  const Axis times = Axis::precise({missing.begin(), missing.end()});
  if (whole.scan_starts) {
    std::vector<int> starts = *whole.scan_starts;
    for (int& start : starts)
      start = times_between(times, {whole.times_jd[start], times.back()}).first;
    whole.scan_starts = std::make_shared<const std::vector<int>>(starts);
  }
  whole.times_jd = times;
  return whole;
}

std::vector<int> places_of_times(const WaterfallGroup& part, const Axis& all) {
  const Axis& own = part.times_jd;
  const bool same = !all.known() || all.size() == part.whole().times_jd.size();
  const int first = part.place().held.cols.first;
  std::vector<int> places(own.size());
  for (int time = 0; time < own.size(); ++time)
    places[time] = same ? first + time : times_between(all, {own[time], all.back()}).first;
  return places;
}

}  // namespace rfiscope
