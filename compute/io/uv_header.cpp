#include "io/uv_header.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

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
  if (names.size() != numbers.size()) return;  // The numbers serve, and no name can be wrong.
  for (std::size_t i = 0; i < names.size(); ++i) catalogue.antenna_names[numbers[i]] = names[i];
}

/// For each frequency, its window's position in `spw_array`.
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

}  // namespace

UvHeader::UvHeader(const Node& file, Catalogue& catalogue) {
  const Node header = file.open("Header");
  read_names(header, catalogue);
  read_bands(header, catalogue);
  read_rows(header, catalogue);
}

void UvHeader::read_bands(const Node& header, Catalogue& catalogue) {
  const Node frequency_array = header.open("freq_array");
  const std::vector<double> frequencies = frequency_array.read<double>();
  if (frequencies.empty()) throw Error("{} has no channels.", header.file());
  const Dims shape = frequency_array.shape();
  channel_count_ = shape.empty() ? 1 : shape.back();
  stacked_bands_ = frequencies.size() / channel_count_;

  std::vector<std::string> pols;
  for (const int code : header.open("polarization_array").read<int>()) {
    pols.push_back(polarisation_name(code));
  }
  pol_count_ = pols.size();
  const auto spws = header.has("spw_array") ? header.open("spw_array").read<int>() : std::vector{0};
  std::vector<int> own_pols;
  if (header.has("flex_spw_polarization_array")) {
    own_pols = read_matching<int>(header, "flex_spw_polarization_array", "spw_array", spws.size());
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
    if (spw < std::ssize(own_pols)) pols = {polarisation_name(own_pols[spw])};
    catalogue.bands.push_back({spw, Axis(std::move(own_frequencies)), pols});
    places_.push_back(std::move(place));
  }
}

void UvHeader::read_rows(const Node& header, Catalogue& catalogue) {
  const std::vector<double> times = header.open("time_array").read<double>();
  const auto ant1 = read_matching<int>(header, "ant_1_array", "time_array", times.size());
  const auto ant2 = read_matching<int>(header, "ant_2_array", "time_array", times.size());
  row_count_ = times.size();
  RowIndex index(header.file());
  for (std::int64_t row = 0; row < std::ssize(times); ++row) {
    index.add(row, {ant1[row], ant2[row]}, times[row]);
  }
  baselines_ = std::move(index).finish();
  for (int band = 0; band < std::ssize(catalogue.bands); ++band) {
    for (const BaselineRows& rows : baselines_) {
      catalogue.tracks.push_back({band, rows.baseline, rows.times_jd});
    }
  }
  catalogue.times_jd = distinct_times(catalogue.tracks);
}

hdf5::SpectrumArray UvHeader::open_array(Node dataset) const {
  const Dims shape = dataset.shape();
  Dims expected{row_count_, channel_count_, pol_count_};
  if (shape.size() == 4 || stacked_bands_ > 1)
    expected.insert(expected.begin() + 1, stacked_bands_);
  const auto last = static_cast<int>(expected.size()) - 1;
  if (shape == expected) return {std::move(dataset), 0, last - 1};
  // Some HERA correlator files have polarisation before frequency.
  Dims swapped = expected;
  std::swap(swapped[last], swapped[last - 1]);
  if (shape == swapped) return {std::move(dataset), 0, last};
  throw Error(
      "In {}, {} has the shape {}, but the header's rows, frequencies and polarisations "
      "make {}.",
      dataset.file(), dataset.path(), hdf5::text_of(shape), hdf5::text_of(expected));
}

std::vector<hdf5::Spectrum> UvHeader::spectra_of(std::span<const Piece> pieces) const {
  std::vector<hdf5::Spectrum> spectra;
  for (const Piece& piece : pieces) {
    const Place& place = places_[piece.track / baselines_.size()];
    const std::vector<std::int64_t>& rows = baselines_[piece.track % baselines_.size()].rows;
    int before = 0;
    for (const Span run : place.runs) {
      const Span wanted = piece.channels.within({before, run.count});
      for (int time = piece.times.first; time < piece.times.end() && wanted.count > 0; ++time) {
        spectra.push_back({rows[time],
                           place.first_plane + piece.pol,
                           {run.first + wanted.first - before, wanted.count},
                           piece.spectrum(time).from(wanted.first - piece.channels.first)});
      }
      before += run.count;
    }
  }
  return spectra;
}

}  // namespace rfiscope
