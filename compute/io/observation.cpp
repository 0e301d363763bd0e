#include "io/observation.h"

#include <algorithm>

#include "core/error.h"
#include "io/simulator/simulator.h"
#include "io/transpose.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kMostSamples = std::int64_t{1} << 30U;

}  // namespace

std::string name_of(const Group& group) {
  return group.baseline.known() ? name_of(group.baseline) : fmt::format("image {}", group.index);
}

Observation::Observation(std::vector<std::unique_ptr<Reader>> readers, const Selection& selection)
    : readers_(std::move(readers)) {
  for (const auto& reader : readers_) files_.push_back(&reader->catalogue());
  selection.require_matches(files_);
  for (int file = 0; file < std::ssize(files_); ++file) add_groups(file, selection);
  if (groups_.empty()) throw Error("No waterfall matches all parts of the selection at once.");
}

Observation Observation::open(const std::vector<Path>& paths, const OpenOptions& options,
                              const Selection& selection) {
  std::vector<std::unique_ptr<Reader>> readers;
  readers.reserve(paths.size());
  for (const Path& path : paths) readers.push_back(open_reader(path, options));
  if (paths.empty()) readers.push_back(std::make_unique<Simulator>(Simulation{}));
  return Observation(std::move(readers), selection);
}

void Observation::add_groups(int file, const Selection& selection) {
  const Catalogue& catalogue = *files_[file];
  for (int index = 0; index < std::ssize(catalogue.tracks); ++index) {
    const Track& track = catalogue.tracks[index];
    const Band& band = catalogue.bands[track.band];
    largest_ = {std::max(largest_.rows, band.frequencies_hz.size()),
                std::max(largest_.cols, track.times_jd.size())};
    if (!selection.takes_spw(band.spw) || !selection.takes_baseline(track.baseline)) continue;

    Group group{.baseline = track.baseline,
                .index = track.index,
                .spw = band.spw,
                .channels = {0, band.frequencies_hz.size()},
                .frequencies_hz = band.frequencies_hz,
                .times_jd = track.times_jd,
                .complex = catalogue.complex,
                .segments = {{file, index, {0, track.times_jd.size()}}}};
    for (int pol = 0; pol < std::ssize(band.pols); ++pol) {
      if (selection.takes_pol(band.pols[pol])) group.pols.push_back({pol, band.pols[pol]});
    }
    if (!group.pols.empty()) groups_.push_back(std::move(group));
  }
}

WaterfallId Observation::first_to_show() const {
  const auto crosses = [](const Group& group) { return !group.baseline.is_auto(); };
  const auto found = std::ranges::find_if(groups_, crosses);
  return {found == groups_.end() ? 0 : static_cast<int>(found - groups_.begin())};
}

std::vector<Image> Observation::read(std::span<const WaterfallId> waterfalls,
                                     const Progress& progress) {
  std::vector<Image> images;
  images.reserve(waterfalls.size());
  std::map<int, std::vector<Piece>> pieces_by_file;
  for (const auto [index, pol] : waterfalls) {
    const Group& group = groups_[index];
    const Shape shape = group.layout().shape;
    if (shape.samples() > kMostSamples) {
      throw Error("A waterfall of {} has {} x {} samples; one may have {} at most.",
                  files_[group.segments.front().file]->name, shape.rows, shape.cols, kMostSamples);
    }
    Image& spectra = images.emplace_back(Layout{shape.transposed(), 1, group.complex});
    Destination target{spectra.values.data(), spectra.marks.data(), group.complex};
    for (const Segment& segment : group.segments) {
      pieces_by_file[segment.file].push_back(
          {segment.track, group.pols[pol].index, group.channels, segment.times, target});
      target = target.from(std::int64_t{segment.times.count} * group.channels.count);
    }
  }

  const double share = 1.0 / static_cast<double>(pieces_by_file.size());
  for (double done = 0; const auto& [file, pieces] : pieces_by_file) {
    readers_[file]->read(pieces, part_of(progress, done, done + share));
    done += share;
  }
  transpose_each(images);
  return images;
}

}  // namespace rfiscope
