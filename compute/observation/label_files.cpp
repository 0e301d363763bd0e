#include "observation/label_files.h"

#include <algorithm>
#include <ranges>

#include "core/label_info.h"
#include "core/text.h"
#include "core/utc.h"

namespace rfiscope {
namespace {

/// The variants of a baseline in a label file, and which of their polarisations applies.
struct Source {
  std::span<const BaselineTrack> tracks;
  int pol;
};

/// Finds a baseline's own flags, or else the whole array's, or else those of both its antennas.
std::vector<Source> sources_in(const Catalogue& labels, int band, Baseline baseline,
                               const std::string& pol, bool serves_all) {
  const std::vector<std::string>& pols = labels.bands[band].pols;
  const auto find = [&](Baseline key, const std::string& name) -> std::optional<Source> {
    const std::span<const BaselineTrack> tracks = labels.tracks_of(band, key);
    const auto is_wanted = [&](const std::string& own) {
      return serves_all || own == name || own == polarisation_name(polarisation_code(name));
    };
    const auto place = std::ranges::find_if(pols, is_wanted);
    if (tracks.empty() || place == pols.end()) return std::nullopt;
    return Source{tracks, static_cast<int>(place - pols.begin())};
  };
  for (const auto& source :
       {find(baseline, pol), find(baseline.reversed(), {pol.rbegin(), pol.rend()}),
        find({}, pol)}) {
    if (source) return {*source};
  }
  const auto of_antenna = [&](int antenna, std::size_t feed) {
    const auto own = find({antenna}, pol);
    return own || pol.size() != 2 ? own : find({antenna}, std::string(2, pol[feed]));
  };
  const auto first = of_antenna(baseline.ant1, 0);
  const auto second = of_antenna(baseline.ant2, 1);
  return first && second ? std::vector{*first, *second} : std::vector<Source>();
}

/// Adds a region of the label file for each run of consecutive times. `found` maps each time of
/// `label` to the label file's time index, or -1. The regions share out `label.target`.
void add_runs(const ReadRegion& label, std::span<const int> found,
              std::vector<ReadRegion>& regions) {
  for (int i = 0; i < std::ssize(found); ++i) {
    if (found[i] < 0) continue;
    if (i == 0 || found[i - 1] < 0 || found[i] != found[i - 1] + 1) {
      regions.push_back(
          {label.track,
           label.pol,
           label.channels,
           {found[i], 0},
           label.target.masks != nullptr ? label.spectrum(label.times.first + i) : Destination{}});
    }
    ++regions.back().times.count;
  }
}

std::span<MaskBits> masks_of(const ReadRegion& region) {
  return {region.target.masks,
          static_cast<std::size_t>(region.channels.count) * region.times.count};
}

Extents extents_of(const Catalogue& file) {
  return {std::ssize(file.tracks), std::ssize(file.bands.front().pols),
          file.bands.front().frequencies_hz.size(), file.times_jd.size()};
}

/// Guesses the --axes of a label array, for a hint. The array was opened as (..., channel, time).
const char* likely_axes(const Catalogue& labels, const Catalogue& data) {
  if (labels.tracks.size() > 1) return "time,pol,channel";
  return labels.times_jd.size() == data.times_jd.size() ? "channel,time" : "time,channel";
}

void require_alike(std::span<const std::unique_ptr<Reader>> arrays,
                   std::span<const Catalogue* const> files, const std::string& axes) {
  if (arrays.size() != files.size()) {
    throw Error("--labels gives {} for {}; expected one each, in the same order.",
                count_of(std::ssize(arrays), "array"), count_of(std::ssize(files), "file"));
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Catalogue& labels = arrays[i]->catalogue();
    const Catalogue& data = *files[i];
    if (data.tracks.front().baseline.known() || data.bands.size() > 1) {
      throw Error("{} has baselines or windows, so its labels must come from a UVFlag file.",
                  data.name);
    }
    if (data.times_jd.known() && axes.empty()) {
      throw Error("Say which axis of {} is time, as in --axes {}.", labels.name,
                  likely_axes(labels, data));
    }
    if (extents_of(labels) != extents_of(data)) {
      throw Error(
          "The images, polarisations, channels and times of {} number {}, but those of {} number "
          "{}; labels must match their data.",
          labels.name, text_of(extents_of(labels)), data.name, text_of(extents_of(data)));
    }
  }
}

}  // namespace

LabelFiles::LabelFiles(const std::vector<Path>& paths, const FormatOptions& of_data,
                       std::vector<const Catalogue*> data)
    : data_(std::move(data)) {
  for (const Path& path : paths) {
    const Catalogue& file =
        readers_.emplace_back(open_reader(path, {.axes = of_data.axes, .cube = of_data.cube}))
            ->catalogue();
    if (!file.holds_flags() && file.format != "npy") {
      throw Error("The format of {} is {}; labels come from UVFlag, calfits, calh5 or .npy files.",
                  file.name, file.format);
    }
    if (file.times_jd.known() == plain())
      throw Error("--labels mixes UVFlag and .npy files; expected one kind.");
    readers_.back()->read_as_labels({}, ignore_progress);
    for (const Band& band : file.bands) pols_.insert(band.pols.begin(), band.pols.end());
  }
  if (plain()) require_alike(readers_, data_, of_data.axes);
}

const std::vector<ChannelMatch>& LabelFiles::matches_for(std::size_t file, const Band& band,
                                                         Span channels) {
  const auto [known, fresh] = matches_.try_emplace({file, &band, channels.first, channels.count});
  if (fresh)
    known->second = match_channels(readers_[file]->catalogue(), band.frequencies_hz, channels);
  return known->second;
}

/// Returns the channels, baseline or window that the file lacks. Missing times show in `covered`.
std::string LabelFiles::add_reads(std::size_t file, const Reader& reader, const ReadRegion& region,
                                  std::vector<bool>& covered, Reads& reads) {
  const Catalogue& labels = readers_[file]->catalogue();
  const Catalogue& data = reader.catalogue();
  const BaselineTrack& track = data.tracks[region.track];
  const Band& band = data.bands[track.band];
  const std::string& pol = band.pols[region.pol];
  // As in pyuvdata, labels with a single polarisation apply to all polarisations.
  const auto sources_of = [&](const ChannelMatch& match) {
    return sources_in(labels, match.band, track.baseline, pol, pols_.size() == 1);
  };
  const std::vector<ChannelMatch>& matches = matches_for(file, band, region.channels);
  if (matches.empty())
    return "the " + describe({.frequencies_hz = band.frequencies_hz.slice(region.channels)});
  std::vector<const ChannelMatch*> usable;
  for (const ChannelMatch& match : matches) {
    if (!sources_of(match).empty()) usable.push_back(&match);
  }
  if (usable.empty()) return track.baseline.known() ? name_of(track.baseline) + " " + pol : pol;
  const ChannelMatch* match = choose_window(labels, usable, data, band, pol);
  if (match == nullptr) return fmt::format("window {}", band.spw);

  ReadRegion label{.channels = match->channels, .times = region.times, .target = region.target};
  if (!match->places.empty() && region.target.masks != nullptr) {
    ReorderedLabels& buffer = reads.reordered.emplace_back(ReorderedLabels{region, match});
    buffer.masks.resize(masks_of(label).size());
    label.target.masks = buffer.masks.data();
  }
  for (int turn = 0; const auto& [tracks, label_pol] : sources_of(*match)) {
    for (const BaselineTrack& theirs : tracks) {
      label.track = static_cast<int>(&theirs - labels.tracks.data());
      label.pol = label_pol;
      std::vector<int> found =
          match_times(labels, labels.times_of(theirs), data, data.times_of(track), region.times);
      for (int i = 0; i < region.times.count; ++i) {
        // Rows of one baseline and time pair up in their order, as in pyuvdata.
        if (found[i] >= 0 && tracks.size() > 1 &&
            readers_[file]->repeat_of(label.track, found[i]) !=
                reader.repeat_of(region.track, region.times.first + i))
          found[i] = -1;
        if (found[i] >= 0) covered[i] = true;
      }
      add_runs(label, found, reads.by_turn[{file, turn++}]);
    }
  }
  return {};
}

void LabelFiles::translate(const Reader& reader, const ReadRegion& region, Reads& reads) {
  constexpr double kNearDays = 1 / kDaySeconds;
  const Catalogue& data = reader.catalogue();
  if (plain()) {
    reads.by_turn[{std::ranges::find(data_, &data) - data_.begin(), 0}].push_back(region);
    return;
  }
  const Catalogue& first = readers_.front()->catalogue();
  if (!data.times_jd.known())
    throw Error("{} has no times to match with those of {}.", data.name, first.name);
  std::vector<bool> covered(region.times.count);
  std::string missing;
  for (std::size_t file = 0; file < readers_.size(); ++file) {
    const Catalogue& labels = readers_[file]->catalogue();
    const Axis& times = labels.times_jd;
    const double near = std::max(kNearDays, times.size() > 1 ? times.spacing() / 10 : 0);
    if (!labels.time_ranges.empty() || (times.front() <= data.utc_range().high + near &&
                                        times.back() >= data.utc_range().low - near))
      missing = add_reads(file, reader, region, covered, reads);
  }

  const auto gap = std::ranges::find(covered, false);
  if (gap == covered.end()) return;
  const double jd = data.time_scale.to_utc(data.times_of(
      data.tracks[region.track])[region.times.first + static_cast<int>(gap - covered.begin())]);
  if (missing.empty()) missing = fmt::format("{} {} UTC", utc_date(jd), utc_clock(jd, 2));
  throw Error("{} no labels for {} in {}; select what is labelled.",
              readers_.size() == 1 ? first.name + " has" : "The --labels files have", missing,
              data.name);
}

void LabelFiles::require_cover(const Reader& data, const ReadRegion& region) {
  Reads unused;
  translate(data, region, unused);
}

void LabelFiles::relabel(const Reader& data, std::span<const ReadRegion> regions,
                         bool with_label_info, const Progress& progress) {
  Reads reads;
  const MaskBits for_own_flags = with_label_info ? kOwnFlag : 0;
  for (const ReadRegion& region : regions) {
    translate(data, region, reads);
    for (MaskBits& mask_bits : masks_of(region))
      mask_bits = (mask_bits & ~kLabelled) | ((mask_bits & kLabelled) != 0 ? for_own_flags : 0);
  }
  for (const auto& [key, own] : reads.by_turn) {
    Reader& file = *readers_[key.first];
    file.read_as_labels(own, progress);
    if (with_label_info) file.add_strengths(own);
  }
  for (const auto& [region, match, masks] : reads.reordered) {
    MaskBits* target = region.target.masks;
    for (std::size_t spectrum = 0; spectrum < masks.size(); spectrum += match->channels.count) {
      for (const int place : match->places) *target++ |= masks[spectrum + place];
    }
  }
}

}  // namespace rfiscope
