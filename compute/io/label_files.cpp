#include "io/label_files.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/text.h"
#include "core/utc.h"

namespace rfiscope {
namespace {

/// The index whose coordinate is within a tenth of a step of `value`, or within `slack` if the axis
/// has no step.
std::optional<int> index_of(const Axis& axis, double value, double slack) {
  if (axis.size() == 1)
    return std::abs(axis.front() - value) <= slack ? std::optional(0) : std::nullopt;
  const double position = axis.position_of(value);
  const double nearest = std::round(position);
  if (std::isnan(nearest) || nearest < 0 || nearest >= axis.size()) return std::nullopt;
  // Beside a gap between scans, the step that counts is the one on the other side.
  const auto index = static_cast<int>(nearest);
  const double step = std::min(std::abs(axis.at(nearest + 1) - axis[index]),
                               std::abs(axis.at(nearest - 1) - axis[index]));
  return std::abs(axis[index] - value) <= step / 10 ? std::optional(index) : std::nullopt;
}

/// Where the wanted channels start, if the band has them all, in order.
std::optional<int> first_channel(const Axis& band, const Axis& data, Span wanted) {
  const auto near = [&](int theirs, int ours) {
    const int neighbour = theirs > 0 ? theirs - 1 : 1;
    const double slack =
        band.size() > 1 ? std::abs(band[neighbour] - band[theirs]) / 10 : 1e-7 * std::abs(band[0]);
    return std::abs(band[theirs] - data[ours]) <= slack;
  };
  for (int first = 0; first + wanted.count <= band.size(); ++first) {
    const auto matches = [&](int i) { return near(first + i, wanted.first + i); };
    if (std::ranges::all_of(std::views::iota(0, wanted.count), matches)) return first;
  }
  return std::nullopt;
}

/// A track of a label file, and which of its polarisations applies.
struct Source {
  int track;
  int pol;
};

/// A baseline takes its own flags, or the whole array's, or those of both its antennas.
std::vector<Source> sources_in(const Catalogue& labels, int band, Baseline baseline,
                               const std::string& pol, bool serves_all) {
  const std::vector<std::string>& pols = labels.bands[band].pols;
  const auto find = [&](Baseline key, const std::string& name) -> std::optional<Source> {
    const auto key_of = [](const Track& track) { return std::pair(track.band, track.baseline); };
    const auto track = std::ranges::lower_bound(labels.tracks, std::pair(band, key), {}, key_of);
    const auto place = serves_all ? pols.begin() : std::ranges::find(pols, name);
    if (track == labels.tracks.end() || key_of(*track) != std::pair(band, key) ||
        place == pols.end())
      return std::nullopt;
    return Source{static_cast<int>(track - labels.tracks.begin()),
                  static_cast<int>(place - pols.begin())};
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

/// The piece's times that the track has, as pieces of the label file.
void add_times(const Axis& theirs, const Axis& ours, const Piece& piece, Piece label,
               std::vector<bool>& covered, std::vector<Piece>& pieces) {
  constexpr double kSlackDays = 0.1 / kDaySeconds;
  bool continues = false;
  for (int time = piece.times.first; time < piece.times.end(); ++time) {
    const std::optional<int> found = index_of(theirs, ours[time], kSlackDays);
    if (found && (!continues || pieces.back().times.end() != *found)) {
      label.times = {*found, 0};
      label.target = piece.target.values != nullptr ? piece.spectrum(time) : Destination{};
      pieces.push_back(label);
    }
    continues = found.has_value();
    if (!found) continue;
    ++pieces.back().times.count;
    covered[time - piece.times.first] = true;
  }
}

Extents extents_of(const Catalogue& file) {
  return {std::ssize(file.tracks), std::ssize(file.bands.front().pols),
          file.bands.front().frequencies_hz.size(), file.times_jd.size()};
}

/// Windows may overlap, as ALMA's averages do, so the one of the same length and place comes first.
std::vector<int> bands_by_likeness(const Catalogue& labels, const Band& band, int place) {
  std::vector<int> order(labels.bands.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int index) {
    return std::pair(
        std::abs(labels.bands[index].frequencies_hz.size() - band.frequencies_hz.size()),
        index != place);
  });
  return order;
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
      throw Error("Say which axis of {} is time, as in --axes time,channel.", labels.name);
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
    if (file.format != "uvflag" && file.format != "npy") {
      throw Error("The format of {} is {}; labels come from UVFlag or .npy files.", file.name,
                  file.format);
    }
    if (file.times_jd.known() == plain())
      throw Error("--labels mixes UVFlag and .npy files; expected one kind.");
    readers_.back()->read_as_labels({}, ignore_progress);
    for (const Band& band : file.bands) pols_.insert(band.pols.begin(), band.pols.end());
  }
  if (plain()) require_alike(readers_, data_, of_data.axes);
}

void LabelFiles::translate(const Catalogue& data, const Piece& piece, PiecesByFile& pieces) const {
  if (plain()) {
    pieces[std::ranges::find(data_, &data) - data_.begin()].push_back(piece);
    return;
  }
  const Catalogue& first = readers_.front()->catalogue();
  if (!data.times_jd.known())
    throw Error("{} has no times to match with those of {}.", data.name, first.name);

  const Track& track = data.tracks[piece.track];
  const Band& band = data.bands[track.band];
  std::vector<bool> covered(piece.times.count);
  std::string missing;
  for (std::size_t file = 0; file < readers_.size(); ++file) {
    const Catalogue& labels = readers_[file]->catalogue();
    const bool far = labels.times_jd.front() > data.times_jd.back() + 1e-4 ||
                     labels.times_jd.back() < data.times_jd.front() - 1e-4;
    if (far) continue;
    missing = "the " + describe({.frequencies_hz = band.frequencies_hz.slice(piece.channels)});
    for (const int index : bands_by_likeness(labels, band, track.band)) {
      const auto channel =
          first_channel(labels.bands[index].frequencies_hz, band.frequencies_hz, piece.channels);
      if (!channel) continue;
      // As in pyuvdata, the only polarisation that is labelled stands for all.
      const std::vector<Source> sources =
          sources_in(labels, index, track.baseline, band.pols[piece.pol], pols_.size() == 1);
      missing = sources.empty() ? name_of(track.baseline) + " " + band.pols[piece.pol] : "";
      for (const auto [source, pol] : sources) {
        add_times(labels.tracks[source].times_jd, track.times_jd, piece,
                  {source, pol, {*channel, piece.channels.count}}, covered, pieces[file]);
      }
      if (!sources.empty()) break;
    }
  }
  const auto gap = std::ranges::find(covered, false);
  if (gap == covered.end()) return;
  const double jd = track.times_jd[piece.times.first + static_cast<int>(gap - covered.begin())];
  if (missing.empty()) missing = fmt::format("{} {} UTC", utc_date(jd), utc_clock(jd, 2));
  throw Error("{} no labels for {} in {}; select what is labelled.",
              readers_.size() == 1 ? first.name + " has" : "The --labels files have", missing,
              data.name);
}

void LabelFiles::require_cover(const Catalogue& data, const Piece& piece) const {
  PiecesByFile unused;
  translate(data, piece, unused);
}

void LabelFiles::relabel(const Catalogue& data, std::span<const Piece> pieces, bool with_strengths,
                         const Progress& progress) {
  PiecesByFile translated;
  for (const Piece& piece : pieces) {
    translate(data, piece, translated);
    for (Mark& mark :
         std::span(piece.target.marks, std::int64_t{piece.channels.count} * piece.times.count)) {
      mark &= ~kLabelled;
    }
  }
  for (const auto& [file, own] : translated) {
    readers_[file]->read_as_labels(own, progress);
    if (with_strengths) readers_[file]->add_strengths(own);
  }
}

}  // namespace rfiscope
