#include "observation/selection/groups.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "observation/selection/filter.h"

namespace rfiscope {
namespace {

using Files = std::span<const Catalogue* const>;

/// Finds each track's selected times in a series. Tracks with equal times share the result.
class TimeCutter {
 public:
  TimeCutter(Files files, const Series& series, const Filter& filter)
      : files_(files),
        series_(series),
        filter_(filter),
        interval_(filter.times().placed_in(files[series.front()]->times_jd.exact(0),
                                           files[series.back()]->times_jd.back(),
                                           files[series.front()]->time_scale)) {
    for (const int file : series) {
      const SharedList<BaselineTrack>& tracks = files[file]->tracks;
      add_once(track_lists_, tracks);
    }
  }

  /// The tracks must be cut in order.
  void cut(int track, WaterfallGroup& group) {
    const auto as_before = [&](const SharedList<BaselineTrack>& tracks) {
      return tracks[track].timeline == tracks[track - 1].timeline;
    };
    if (track == 0 || !std::ranges::all_of(track_lists_, as_before)) cut_afresh(track);
    group.track = track;
    group.times_jd = times_jd_;
    group.scan_starts = scan_starts_;
    group.segments = segments_;
  }

 private:
  const Timeline& timeline_in(int file, int track) const {
    return files_[file]->timelines[files_[file]->tracks[track].timeline];
  }

  void cut_afresh(int track) {
    std::vector<Segment> segments;
    std::vector<Axis> parts;
    std::int64_t before = 0;
    for (const int file : series_) {
      const Timeline& timeline = timeline_in(file, track);
      for (const Span times :
           selected_runs(*files_[file], timeline, interval_.of(timeline.times_jd, before))) {
        segments.push_back({file, times});
        parts.push_back(timeline.times_jd.slice(times));
      }
      before += timeline.times_jd.size();
    }
    segments_ = std::move(segments);
    std::int64_t count = 0;
    for (const Axis& part : parts) count += part.size();
    if (count > INT32_MAX)
      throw Error("The files have {} times together; use --separate or --time.", count);
    times_jd_ = parts.empty() ? Axis() : Axis::joined(parts);
    scan_starts_ = std::make_shared<const std::vector<int>>(find_scan_starts(track));
  }

  /// A scan starts at a new scan number or source, or at a gap with enough times on both sides.
  std::vector<int> find_scan_starts(int track) const {
    constexpr int kFewestTimes = 8;
    constexpr double kGapSteps = 10;
    std::vector<int> starts;
    ScanField last;
    int last_file = -1;
    // Each file numbers its own fields, so compare their names across files.
    const auto is_new = [&](int file, ScanField scan_field) {
      if (file == last_file) return scan_field != last;
      return scan_field.scan != last.scan ||
             files_[file]->source_at(scan_field) != files_[last_file]->source_at(last);
    };
    for (int at = 0; const auto& [file, times] : segments_) {
      const std::vector<ScanField>& scan_fields = timeline_in(file, track).scan_fields;
      for (int i = 0; i < (scan_fields.empty() ? 1 : times.count); ++i) {
        const ScanField scan_field =
            scan_fields.empty() ? ScanField() : scan_fields[times.first + i];
        const int time = at + i;
        const bool after_gap = time >= (starts.empty() ? 0 : starts.back()) + kFewestTimes &&
                               time + kFewestTimes <= times_jd_.size() &&
                               times_jd_.step_to(time) > kGapSteps * times_jd_.spacing();
        if (time > 0 && (is_new(file, scan_field) || after_gap)) starts.push_back(time);
        last = scan_field;
        last_file = file;
      }
      at += times.count;
    }
    return starts;
  }

  std::vector<Span> selected_runs(const Catalogue& file, const Timeline& timeline,
                                  Span times) const {
    if (times.count == 0) return {};
    if (filter_.takes_all_scans_and_fields()) return {times};
    std::vector<Span> runs;
    for (int time = times.first; !timeline.scan_fields.empty() && time < times.end(); ++time) {
      if (!filter_.takes(file, timeline.scan_fields[time])) continue;
      if (runs.empty() || runs.back().end() != time) runs.push_back({time});
      ++runs.back().count;
    }
    return runs;
  }

  Files files_;
  const Series& series_;
  const Filter& filter_;
  Interval interval_;
  std::vector<SharedList<BaselineTrack>> track_lists_;  ///< The distinct ones among the files'.
  SharedList<Segment> segments_;
  Axis times_jd_;
  std::shared_ptr<const std::vector<int>> scan_starts_;
};

/// Which parts of the selection have matched something on their own.
struct Matches {
  bool frequencies = false;
  bool times = false;
};

WaterfallGroup group_in(const Catalogue& file, const Band& band, const Filter& filter) {
  WaterfallGroup group{.spw = band.spw, .channels = filter.frequencies().of(band.frequencies_hz)};
  if (group.channels.count > 0) group.frequencies_hz = band.frequencies_hz.slice(group.channels);
  group.pols = filter.pols_in(band, file.complex);
  return group;
}

[[noreturn]] void refuse(Files files, const Selection& selection, Matches matches) {
  const std::string where = name_of(files);
  if (!matches.frequencies) {
    std::vector<std::string> bands;
    for (const Catalogue* file : files) {
      for (const Band& band : file->bands) {
        add_once(bands, describe(band));
      }
    }
    throw Error(
        "--freq {} matches nothing in {}, which has {}{}.", selection.freq, where,
        list_of(bands, "and"),
        files.front()->times_jd.known() ? "" : " without frequencies; count them, as in 0-99ch");
  }
  if (!matches.times && selection.scan.empty() && selection.field.empty()) {
    const Catalogue* first =
        std::ranges::min(files, {}, [](auto* file) { return file->times_jd.front(); });
    const Catalogue* last =
        std::ranges::max(files, {}, [](auto* file) { return file->times_jd.back(); });
    const std::string has =
        first->times_jd.known()
            ? "times " + describe_times({first->utc_range().low, last->utc_range().high})
            : count_of(first->times_jd.size(), "time") +
                  " without dates; count them, as in 0-99int";
    throw Error("--time {} matches nothing in {}, which has {}.", selection.time, where, has);
  }
  const bool wants_autos = selection.correlations == Selection::Correlations::autos;
  const auto has_wanted = [&](const Catalogue* file) {
    return std::ranges::any_of(file->tracks, [&](const BaselineTrack& track) {
      return track.baseline.is_auto() == wants_autos;
    });
  };
  if (selection.correlations != Selection::Correlations::all &&
      std::ranges::none_of(files, has_wanted)) {
    throw Error("{} matches nothing in {}, which has {} autocorrelations.",
                wants_autos ? "--autos" : "--no-autos", where, wants_autos ? "no" : "only");
  }
  throw Error(
      "Nothing in {} matches all parts of the selection at once; 'rfiscope info' says what there "
      "is.",
      where);
}

}  // namespace

Error too_many_to_index(const Catalogue& file, std::int64_t memory) {
  return Error(
      "With {} there are too many baselines or images to index in {}; select fewer, open fewer "
      "files or raise --memory.",
      file.name, size_in_words(static_cast<double>(memory)));
}

SelectedGroups select_groups(Files files, std::span<const Series> all_series,
                             const Selection& selection, std::int64_t memory,
                             std::vector<std::string>& warnings) {
  constexpr std::int64_t kBytesPerGroup = 500;
  Filter filter(selection);
  SelectedGroups selected;
  Matches matches;
  for (int number = 0; const Series& series : all_series) {
    std::vector<const Catalogue*> members(series.size());
    std::ranges::transform(series, members.begin(), [&](int file) { return files[file]; });
    filter.bind(members, warnings);
    const Catalogue& first = *members.front();
    TimeCutter cutter(files, series, filter);
    WaterfallGroup group;
    for (int index = 0; const BaselineTrack& track : first.tracks) {
      if (index == 0 || track.band != first.tracks[index - 1].band)
        group = group_in(first, first.bands[track.band], filter);
      cutter.cut(index++, group);
      group.series = number;
      group.baseline = track.baseline;
      group.index = track.index;
      if (!first.variants.empty()) group.variant = first.variants.at(track.index).name;
      group.time_scale = first.time_scale;
      group.complex = first.complex;
      group.integers = selection.stokes.empty() ? first.integers : IntegerFormat();
      group.cube = first.cubes;

      const Shape shape = group.layout().shape;
      matches = {matches.frequencies || shape.rows > 0, matches.times || shape.cols > 0};
      if (shape.samples() == 0) continue;
      selected.largest = {std::max(selected.largest.rows, shape.rows),
                          std::max(selected.largest.cols, shape.cols)};
      if (filter.takes_spw(group.spw) && filter.takes(group.baseline, group.index) &&
          !group.pols.empty()) {
        selected.groups.push_back(group);
      }
      if (std::ssize(selected.groups) * kBytesPerGroup > memory)
        throw too_many_to_index(first, memory);
    }
    ++number;
  }
  filter.require_matches(files);
  if (selected.groups.empty()) refuse(files, selection, matches);
  return selected;
}

}  // namespace rfiscope
