#include "formats/uv_header.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/text.h"
#include "core/utc.h"
#include "storage/hdf5/dataset_array.h"

namespace rfiscope {
namespace {

using hdf5::Dims;
using hdf5::Node;

template <class T>
std::vector<T> read_matching(const Node& header, const char* name, const char* other,
                             std::size_t length) {
  std::vector<T> elements = header.open(name).read<T>();
  if (elements.size() != length) {
    throw Error("In {}, {} has {} entries but {} has {}.", header.file(), name, elements.size(),
                other, length);
  }
  return elements;
}

void read_names(const Node& header, Catalogue& catalogue) {
  if (header.has("telescope_name")) {
    const std::vector<std::string> names = header.open("telescope_name").read_strings();
    if (!names.empty()) catalogue.telescope = names.front();
  }
  if (!header.has("antenna_names") || !header.has("antenna_numbers")) return;
  const std::vector<std::string> names = header.open("antenna_names").read_strings();
  const std::vector<int> numbers = header.open("antenna_numbers").read<int>();
  if (names.size() != numbers.size()) return;  // Use numbers rather than risk wrong names.
  for (std::size_t i = 0; i < names.size(); ++i) catalogue.antenna_names[numbers[i]] = names[i];
}

/// Returns each frequency's window, as an index into `spw_array`.
std::vector<int> windows_of_channels(const Node& header, const std::vector<int>& spws,
                                     std::size_t frequencies, std::size_t per_stacked_band) {
  std::vector<int> windows(frequencies);
  if (per_stacked_band < frequencies) {
    for (std::size_t i = 0; i < frequencies; ++i)
      windows[i] = static_cast<int>(i / per_stacked_band);
  } else if (spws.size() > 1) {
    windows = read_matching<int>(header, "flex_spw_id_array", "freq_array", frequencies);
    for (int& window : windows) {
      const auto found = std::ranges::find(spws, window);
      if (found == spws.end()) {
        throw Error("In {}, flex_spw_id_array names the window {}, which spw_array lacks.",
                    header.file(), window);
      }
      window = static_cast<int>(found - spws.begin());
    }
  }
  return windows;
}

/// UVFlag stores polarisations that it has collapsed as text, such as "-5,-6".
std::vector<std::string> read_pols(const Node& header) {
  const Node array = header.open(header.has("jones_array") ? "jones_array" : "polarization_array");
  std::vector<std::string> pols;
  if (hdf5::holds_numbers(array)) {
    std::ranges::transform(array.read<int>(), std::back_inserter(pols), polarisation_name);
    return pols;
  }
  for (const std::string& text : array.read_strings()) {
    std::vector<std::string> parts = split(text, ',');
    for (std::string& part : parts) {
      const std::optional<double> code = parse_number(part);
      if (code && std::abs(*code) < 100) part = polarisation_name(static_cast<int>(*code));
    }
    pols.push_back(fmt::format("{}", fmt::join(parts, "+")));
  }
  return pols;
}

/// A calibration file may give a range for each time. Its middle then stands for it.
std::vector<double> read_times(const Node& header, Catalogue& catalogue) {
  if (header.has("time_array") || !header.has("time_range"))
    return header.open("time_array").read<double>();
  const std::vector<double> ends = header.open("time_range").read<double>();
  std::vector<double> times;
  for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
    catalogue.time_ranges.push_back({ends[i], ends[i + 1]});
    times.push_back(catalogue.time_ranges.back().at(0.5));
  }
  std::ranges::sort(catalogue.time_ranges, {}, [](Range range) { return range.at(0.5); });
  return times;
}

void read_field_names(const Node& header, Catalogue& catalogue) {
  if (header.has("object_name") && !hdf5::holds_numbers(header.open("object_name")))
    catalogue.source = fmt::format("{}", fmt::join(header.open("object_name").read_strings(), ""));
  for (auto& [id, name] : catalogue.fields) {
    const std::string item = fmt::format("phase_center_catalog/{}/cat_name", id);
    if (header.has(item)) name = fmt::format("{}", fmt::join(header.open(item).read_strings(), ""));
  }
}

}  // namespace

UvHeader::UvHeader(const Node& file, Rows rows, Catalogue& catalogue) : kind_(rows) {
  catalogue.name = file.file();
  const Node header = file.open("Header");
  read_names(header, catalogue);
  if (!read_long_band(header, catalogue)) read_bands(header, catalogue);
  read_rows(header, catalogue);
  if (kind_ == Rows::antennas) read_antennas(header, catalogue);
  read_field_names(header, catalogue);
  repeat_tracks_in_bands(catalogue);
}

/// Reads one window of millions of evenly spaced channels without a table. False for any other.
bool UvHeader::read_long_band(const Node& header, Catalogue& catalogue) {
  constexpr hsize_t kBlock = 1U << 20U;
  const Node array = header.open("freq_array");
  const Dims shape = array.shape();
  const auto spws = header.has("spw_array") ? header.open("spw_array").read<int>() : std::vector{0};
  if (shape.size() != 1 || shape[0] <= kBlock || shape[0] > INT32_MAX || spws.size() != 1)
    return false;
  const auto block_at = [&](hsize_t first) {
    std::vector<double> block(std::min(kBlock, shape[0] - first));
    array.read_box(H5T_NATIVE_DOUBLE, {first}, {block.size()}, block.data());
    return block;
  };
  const auto count = static_cast<int>(shape[0]);
  const double start = block_at(0).front();
  const Axis even(count, start, (block_at(count - 1).front() - start) / (count - 1));
  for (int channel = 0; channel < count;) {
    for (const double hertz : block_at(channel)) {
      if (!(std::abs(hertz - even[channel++]) < std::abs(even.step()) / 1000)) return false;
    }
  }
  catalogue.bands = {{0, even, read_pols(header), spws.front()}};
  channel_count_ = count;
  pol_count_ = std::ssize(catalogue.bands.front().pols);
  places_ = {{.runs = {{0, count}}}};
  return true;
}

void UvHeader::read_bands(const Node& header, Catalogue& catalogue) {
  const Node frequency_array = header.open("freq_array");
  const std::vector<double> frequencies = frequency_array.read<double>();
  if (frequencies.empty()) throw Error("{} has no channels.", header.file());
  const Dims shape = frequency_array.shape();
  channel_count_ = shape.empty() ? 1 : shape.back();
  stacked_bands_ = std::ssize(frequencies) / channel_count_;

  std::vector<std::string> pols = read_pols(header);
  pol_count_ = std::ssize(pols);
  const auto spws = header.has("spw_array") ? header.open("spw_array").read<int>() : std::vector{0};
  std::vector<int> own_pols;
  for (const char* name : {"flex_spw_polarization_array", "flex_jones_array"}) {
    if (header.has(name)) own_pols = read_matching<int>(header, name, "spw_array", spws.size());
  }

  std::map<int, std::vector<int>> members;
  const std::vector<int> windows =
      windows_of_channels(header, spws, frequencies.size(), channel_count_);
  for (int i = 0; i < std::ssize(windows); ++i) members[windows[i]].push_back(i);
  for (const auto& [spw, indices] : members) {
    Place place{.first_plane = stacked_bands_ > 1 ? spw * static_cast<int>(pol_count_) : 0};
    std::vector<double> own_frequencies;
    for (const int index : indices) {
      const int channel = index % static_cast<int>(channel_count_);
      if (place.runs.empty() || place.runs.back().end() != channel) place.runs.push_back({channel});
      ++place.runs.back().count;
      own_frequencies.push_back(frequencies[index]);
    }
    flex_pol_ = pol_count_ == 1 && spw < std::ssize(own_pols);
    if (flex_pol_) pols = {polarisation_name(own_pols[spw])};
    catalogue.bands.push_back(
        {spw, Axis(own_frequencies), pols, spw < std::ssize(spws) ? spws[spw] : spw});
    places_.push_back(std::move(place));
  }
}

void UvHeader::read_rows(const Node& header, Catalogue& catalogue) {
  const std::vector<double> times = read_times(header, catalogue);
  row_count_ = std::ssize(times);
  const auto column = [&](const char* name, bool wanted) {
    return wanted ? read_matching<int>(header, name, "time_array", times.size())
                  : std::vector<int>();
  };
  const auto ant1 = column("ant_1_array", kind_ == Rows::baselines);
  const auto ant2 = column("ant_2_array", kind_ == Rows::baselines);
  const auto scans = column("scan_number_array", header.has("scan_number_array"));
  const auto fields = column("phase_center_id_array", header.has("phase_center_id_array"));
  RowIndex index(header.file());
  for (std::int64_t i = 0; i < row_count_; ++i) {
    RowIndex::Row row{.time_jd = times[i]};
    if (!ant1.empty()) row.baseline = {ant1[i], ant2[i]};
    if (!scans.empty()) row.scan_field.scan = scans[i];
    if (!fields.empty()) row.scan_field.field = fields[i];
    index.add(row);
  }
  rows_ = std::move(index).finish(catalogue);

  if (kind_ != Rows::times || !header.has(kTimeRemainders)) return;
  const auto seconds = read_matching<double>(header, kTimeRemainders, "time_array", times.size());
  std::vector<PreciseCoordinate> precise;
  precise.reserve(times.size());
  for (const std::int64_t row : rows_[0])
    precise.push_back(PreciseCoordinate{times[row]} + seconds[row] / kDaySeconds);
  if (!std::ranges::is_sorted(precise) ||
      !std::ranges::all_of(seconds, [](double rest) { return std::abs(rest) < 1e-3; }))
    throw Error("In {}, {} does not go with time_array.", header.file(), kTimeRemainders);
  catalogue.times_jd = catalogue.timelines.front().times_jd = Axis::precise(std::move(precise));
}

void UvHeader::read_antennas(const Node& header, Catalogue& catalogue) {
  const std::vector<int> antennas = header.open("ant_array").read<int>();
  if (antennas.empty() || std::ranges::min(antennas) < 0) {
    throw Error("In {}, ant_array is empty or has a negative number.", header.file());
  }
  antenna_places_.resize(antennas.size());
  std::iota(antenna_places_.begin(), antenna_places_.end(), 0);
  std::ranges::sort(antenna_places_, {}, [&](int place) { return antennas[place]; });
  std::vector<BaselineTrack> tracks(antennas.size());
  for (std::size_t i = 0; i < antennas.size(); ++i)
    tracks[i].baseline.ant1 = antennas[antenna_places_[i]];
  catalogue.tracks = std::move(tracks);
}

SpectrumArray UvHeader::open_array(const Node& file, const std::string& path,
                                   ExpandedChunks& expanded) const {
  std::unique_ptr<StoredArray> array = hdf5::open_array(file.open(path));
  const Extents shape = array->form().shape;
  const bool by_antenna = kind_ == Rows::antennas;
  Extents expected{row_count_, channel_count_, pol_count_};
  if (by_antenna) expected = {std::ssize(antenna_places_), channel_count_, row_count_, pol_count_};
  if (shape.size() > expected.size() || stacked_bands_ > 1) {
    expected.insert(expected.begin() + 1, stacked_bands_);
  }
  const auto last = static_cast<int>(expected.size()) - 1;
  if (shape == expected && by_antenna) return {std::move(array), last - 1, last - 2, expanded};
  if (shape == expected) return {std::move(array), 0, last - 1, expanded};
  // Some HERA correlator files have polarisation before frequency.
  Extents swapped = expected;
  std::swap(swapped[last], swapped[last - 1]);
  if (shape == swapped && !by_antenna) return {std::move(array), 0, last, expanded};
  throw Error(
      "In {}, /{} has the shape {}, but the header's rows, frequencies and polarisations "
      "make {}.",
      file.file(), path, text_of(shape), text_of(expected));
}

void UvHeader::add_strengths(const Node& file, std::span<const ReadRegion> regions,
                             ExpandedChunks& expanded) const {
  if (file.has(kStrengthsPath))
    open_array(file, kStrengthsPath, expanded).read_strengths(spectra_of(regions));
}

StoredChannels UvHeader::stored_channels(const Node& file, int band) const {
  const Node header = file.open("Header");
  const auto widths = header.has("channel_width") ? header.open("channel_width").read<double>()
                                                  : std::vector<double>();
  const Place& place = places_[band];
  StoredChannels stored{.flex_pol = flex_pol_};
  for (const Span run : place.runs) {
    for (int channel = run.first; channel < run.end(); ++channel) {
      const auto position = place.first_plane / pol_count_ * channel_count_ + channel;
      stored.positions.push_back(static_cast<int>(position));
      // Old files have one width for all channels.
      if (!widths.empty()) stored.widths_hz.push_back(widths[position % widths.size()]);
    }
  }
  return stored;
}

std::vector<FlagRun> UvHeader::runs_of(int track, int pol, const Dims& shape) const {
  const Place& place = places_[track / rows_.size()];
  const bool pols_last = static_cast<std::int64_t>(shape.back()) == pol_count_;
  const std::int64_t stride = pols_last ? pol_count_ : 1;
  const std::int64_t start =
      place.first_plane * channel_count_ + pol * (pols_last ? 1 : channel_count_);
  std::vector<FlagRun> runs;
  runs.reserve(place.runs.size());
  for (const Span run : place.runs)
    runs.push_back({{runs.empty() ? 0 : runs.back().channels.end(), run.count},
                    start + run.first * stride,
                    stride});
  return runs;
}

std::optional<Site> read_site(const Node& header) {
  const auto numbers = [&](const char* name) {
    return header.has(name) ? header.open(name).read<double>() : std::vector<double>();
  };
  const std::array place{numbers("latitude"), numbers("longitude"), numbers("altitude")};
  if (std::ranges::any_of(place, &std::vector<double>::empty)) return std::nullopt;
  Site site{place[0][0], place[1][0], place[2][0]};
  const std::vector<int> antennas = header.has("antenna_numbers")
                                        ? header.open("antenna_numbers").read<int>()
                                        : std::vector<int>();
  const std::vector<double> xyz = numbers("antenna_positions");
  for (std::size_t i = 0; i < std::min(antennas.size(), xyz.size() / 3); ++i)
    site.antennas[antennas[i]] = {xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};
  const std::vector<double> times = numbers("time_array");
  const std::vector<double> angles = numbers("lst_array");
  for (std::size_t i = 0; i < std::min(times.size(), angles.size()); ++i)
    site.sidereal_times[times[i]] = angles[i];
  return site;
}

std::vector<Spectrum> UvHeader::spectra_of(std::span<const ReadRegion> regions) const {
  const bool by_antenna = kind_ == Rows::antennas;
  const std::size_t tracks_per_band = by_antenna ? antenna_places_.size() : rows_.size();
  std::vector<Spectrum> spectra;
  for (const ReadRegion& region : regions) {
    const Place& place = places_[region.track / tracks_per_band];
    const std::size_t track = region.track % tracks_per_band;
    const std::span<const std::int64_t> rows = rows_[by_antenna ? 0 : track];
    std::int64_t plane = place.first_plane + region.pol;
    if (by_antenna) plane += antenna_places_[track] * stacked_bands_ * pol_count_;
    int before = 0;
    for (const Span run : place.runs) {
      const Span wanted = region.channels.within({before, run.count});
      for (int time = region.times.first; time < region.times.end() && wanted.count > 0; ++time) {
        spectra.push_back({rows[time],
                           plane,
                           {run.first + wanted.first - before, wanted.count},
                           region.spectrum(time).from(wanted.first - region.channels.first)});
      }
      before += run.count;
    }
  }
  return spectra;
}

}  // namespace rfiscope
