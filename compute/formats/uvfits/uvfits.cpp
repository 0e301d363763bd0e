// Reads UVFITS files.

#include <algorithm>
#include <mutex>

#include "catalogue/store_samples.h"
#include "core/utc.h"
#include "formats/readers.h"
#include "formats/uvfits/flag_table.h"
#include "storage/parallel_reading.h"

namespace rfiscope {
namespace {

using uvfits::GroupAxis;
using uvfits::Groups;

constexpr std::int64_t kBlockBytes = 2880;

/// Maps the current table's column `numbers` to its column `names`.
std::map<int, std::string> read_names(const FitsFile& fits, const char* numbers,
                                      const char* names) {
  const std::vector<std::vector<double>> ids = fits.numbers(numbers);
  const std::vector<std::string> texts = fits.texts(names);
  std::map<int, std::string> found;
  for (std::size_t row = 0; row < std::min(ids.size(), texts.size()); ++row) {
    if (std::abs(ids[row][0]) < INT32_MAX) found[static_cast<int>(ids[row][0])] = texts[row];
  }
  return found;
}

/// Goes to the antenna table of the first subarray, or else to any.
bool go_to_antennas(FitsFile& fits) {
  return fits.go_to_table("AIPS AN", 1) || fits.go_to_table("AIPS AN");
}

/// A row of the FQ table, with what a source's Doppler tracking adds to each IF's frequency.
struct Tuning {
  int setup = 1;
  std::vector<double> offsets_hz;  ///< Empty if all are 0.
  auto operator<=>(const Tuning&) const = default;
};

/// Each source's frequency offsets, from the SU table's FREQOFF column.
class SourceOffsets {
 public:
  explicit SourceOffsets(FitsFile& fits) {
    if (!fits.go_to_table("AIPS SU")) return;
    setup_ = fits.number("FREQID").value_or(0);
    const auto ids = fits.numbers("ID. NO.");
    const auto offsets = fits.numbers("FREQOFF");
    for (std::size_t row = 0; row < std::min(ids.size(), offsets.size()); ++row) {
      if (std::ranges::any_of(offsets[row], [](double hertz) { return std::abs(hertz) > 0; }))
        by_source_[ids[row][0]] = offsets[row];
    }
    if (ids.size() == 1 && !by_source_.empty()) by_source_[ScanField::kNone] = offsets.front();
  }

  Tuning tuning_of(const Groups::Row& row) const {
    const auto found = by_source_.find(row.source);
    if (found == by_source_.end() || (setup_ > 0 && setup_ != row.setup)) return {row.setup};
    return {row.setup, found->second};
  }

 private:
  double setup_ = 0;  ///< The setup that the offsets apply to; 0 or less for all.
  std::map<double, std::vector<double>> by_source_;
};

/// Returns one frequency axis for each IF.
std::vector<Axis> read_frequencies(FitsFile& fits, const Groups& groups, const Tuning& tuning) {
  const int setup = tuning.setup;
  const auto axis_of = [&](const GroupAxis& channels, std::size_t window) {
    const double offset = window < tuning.offsets_hz.size() ? tuning.offsets_hz[window] : 0;
    return Axis(static_cast<int>(channels.length), channels.at(0) + offset, channels.step);
  };
  if (!fits.go_to_table("AIPS FQ")) {
    if (groups.windows.length == 1) return {axis_of(groups.channels, 0)};
    throw Error("{} has {} IFs, but no AIPS FQ table to give their frequencies.", fits.name(),
                groups.windows.length);
  }
  const auto ids = fits.numbers("FRQSEL");
  const auto offsets = fits.numbers("IF FREQ");
  const auto widths = fits.numbers("CH WIDTH");
  const auto sidebands = fits.numbers("SIDEBAND");
  const std::size_t row =
      offsets.size() == 1 ? 0
                          : std::ranges::find(ids, std::vector<double>{1.0 * setup}) - ids.begin();
  if (row >= offsets.size() || std::ssize(offsets[row]) != groups.windows.length) {
    throw Error("The AIPS FQ table of {} does not give setup {} the data's {} IFs.", fits.name(),
                setup, groups.windows.length);
  }

  std::vector<Axis> axes;
  for (std::size_t window = 0; window < offsets[row].size(); ++window) {
    const auto entry = [&](const auto& column) {
      return row < column.size() && window < column[row].size() ? column[row][window] : 0.0;
    };
    GroupAxis channels = groups.channels;
    channels.value += offsets[row][window];
    if (entry(widths) != 0 && groups.windows.length * offsets.size() > 1) {
      // The header has the width in double precision, and the table in single.
      const bool same = std::abs(std::abs(entry(widths) / channels.step) - 1) < 1e-6;
      channels.step = std::copysign(same ? channels.step : entry(widths), entry(widths));
    }
    // A lower sideband descends in frequency, whether or not the file gives a negative width.
    if (entry(sidebands) < 0) channels.step = -std::abs(channels.step);
    axes.push_back(axis_of(channels, window));
  }
  return axes;
}

class UvfitsReader final : public Reader {
 public:
  UvfitsReader(const RawFile& file, FitsFile fits) : groups_(fits, file) {
    catalogue_ = {.name = file.name(), .format = "uvfits"};
    if (const std::string name = fits.text("TELESCOP"); !name.empty()) catalogue_.telescope = name;
    std::string reference_date = fits.text("DATE-OBS");
    if (file.size() % kBlockBytes != 0) throw file.truncated();
    catalogue_.has_weights = groups_.parts.length == 3;
    catalogue_.source = fits.text("OBJECT");
    add_bands(fits, read_rows(fits));

    if (fits.go_to_table("AIPS SU")) {
      std::map<int, std::string> names = read_names(fits, "ID. NO.", "SOURCE");
      for (auto& [id, name] : catalogue_.fields) name = names[id];
    }
    if (go_to_antennas(fits)) {
      read_time_scale(fits);
      catalogue_.antenna_names = read_names(fits, "NOSTA", "ANNAME");
      if (const std::string date = fits.text("RDATE"); parse_date(date)) reference_date = date;
    }
    if (fits.go_to_table("AIPS FG")) {
      const double first_day = std::floor(catalogue_.times_jd.front() - 0.5) + 0.5;
      flags_ = {fits, parse_date(reference_date.substr(0, 10)).value_or(first_day)};
    }
    if (flags_.empty()) all_rows_ = std::vector<Groups::Row>();
  }

  void read(std::span<const ReadRegion> regions, const Progress& progress) override {
    std::vector<Spectrum> spectra;
    for (const ReadRegion& region : regions) {
      const auto [window, rows] = places_[region.track];
      const auto row_of = [own = rows_[rows]](int time) { return own[time]; };
      add_spectra(region, window * groups_.pols.length + region.pol, row_of, spectra);
    }
    const auto runs = in_runs_of_rows(spectra, 1);
    const FitsFile fits = groups_.reopen(catalogue_.name);
    std::mutex mutex;
    read_in_parallel(std::ssize(runs), progress, [&](std::int64_t task, Scratch& scratch) {
      Span elements;
      for (const Spectrum& spectrum : runs[task]) elements = cover(elements, elements_of(spectrum));
      auto* values = scratch.room_for<float>(elements.count);
      {
        const std::scoped_lock lock(mutex);
        groups_.read_values(fits, runs[task].front().row, elements, values);
      }
      for (const Spectrum& spectrum : runs[task]) {
        store(values + elements_of(spectrum).first - elements.first, spectrum);
      }
    });
  }

  std::optional<Site> site() const override {
    FitsFile fits(catalogue_.name);
    if (!go_to_antennas(fits)) return std::nullopt;
    const std::complex centre(fits.number("ARRAYX").value_or(0), fits.number("ARRAYY").value_or(0));
    // Offsets from an array's centre have their x axis in its meridian.
    const std::complex turn = std::polar(1.0, std::arg(centre));
    const std::vector<std::vector<double>> numbers = fits.numbers("NOSTA");
    const std::vector<std::vector<double>> offsets = fits.numbers("STABXYZ");
    std::map<int, Site::Vector> antennas;
    for (std::size_t i = 0; i < std::min(numbers.size(), offsets.size()) && offsets[i].size() == 3;
         ++i) {
      if (!(std::abs(numbers[i][0]) < INT32_MAX)) continue;
      const std::complex place = centre + turn * std::complex(offsets[i][0], offsets[i][1]);
      antennas[static_cast<int>(numbers[i][0])] = {
          place.real(), place.imag(), fits.number("ARRAYZ").value_or(0) + offsets[i][2]};
    }
    return Site::around(antennas,
                        {centre.real(), centre.imag(), fits.number("ARRAYZ").value_or(0)});
  }

  std::int64_t row_of(int track, int time) const override {
    return rows_[places_[track].rows][time];
  }

 private:
  /// A track's IF, and its entry in `rows_`.
  struct Place {
    int window;
    int rows;

    bool operator==(const Place&) const = default;
  };

  void read_time_scale(const FitsFile& antennas) {
    std::string name = antennas.text("TIMESYS");
    if (name.empty()) name = antennas.text("TIMSYS");
    catalogue_.time_scale =
        time_scale_of(catalogue_.name, name, antennas.number("UT1UTC").value_or(0));
  }

  /// Numbers the tunings. Until `add_bands` runs, a track's `band` holds its tuning's number.
  std::map<Tuning, int> read_rows(FitsFile& fits) {
    for (std::int64_t group = 0; group < groups_.count; ++group)
      all_rows_.push_back(groups_.read_row(fits, group));
    const SourceOffsets offsets(fits);
    RowIndex index(catalogue_.name);
    std::map<Tuning, int> tunings;
    std::set<int> subarrays;
    for (const Groups::Row& row : all_rows_) {
      const int tuning = tunings.try_emplace(offsets.tuning_of(row), tunings.size()).first->second;
      index.add({tuning, row.baseline, row.time_jd, {.field = row.source}, {row.subarray}});
      subarrays.insert(row.subarray);
    }
    // Each subarray has its own version of the antenna table.
    for (const int subarray : subarrays) {
      index.name_antennas(subarray, fits.go_to_table("AIPS AN", subarray)
                                        ? read_names(fits, "NOSTA", "ANNAME")
                                        : std::map<int, std::string>());
    }
    rows_ = std::move(index).finish(catalogue_);
    return tunings;
  }

  int stokes_of(std::int64_t pol) const {
    return static_cast<int>(std::lround(groups_.pols.at(pol)));
  }

  void add_bands(FitsFile& fits, const std::map<Tuning, int>& tunings) {
    std::vector<std::string> pols(groups_.pols.length);
    for (int pol = 0; pol < std::ssize(pols); ++pol) {
      pols[pol] = polarisation_name(stokes_of(pol));
    }
    std::map<int, std::vector<int>> by_tuning;
    const SharedList<BaselineTrack>& tracks = catalogue_.tracks;
    std::vector<BaselineTrack> in_bands;
    std::vector<Place> places;
    for (int i = 0; i < std::ssize(tracks); ++i) by_tuning[tracks[i].band].push_back(i);
    for (const auto& [tuning, number] : tunings) {
      for (int window = 0; const Axis& frequencies : read_frequencies(fits, groups_, tuning)) {
        const auto band = static_cast<int>(catalogue_.bands.size());
        catalogue_.bands.push_back({band, frequencies, pols});
        for (const int member : by_tuning[number]) {
          in_bands.emplace_back(tracks[member]).band = band;
          places.push_back({window, member});
        }
        ++window;
      }
    }
    catalogue_.tracks = std::move(in_bands);
    places_ = std::move(places);
  }

  /// Returns the range of a group's array from a spectrum's first number to its last.
  Span elements_of(const Spectrum& spectrum) const {
    const auto [window, pol] = std::div(spectrum.plane, groups_.pols.length);
    const std::int64_t stride = groups_.channels.stride;
    return {static_cast<int>(window * groups_.windows.stride + pol * groups_.pols.stride +
                             spectrum.channels.first * stride),
            static_cast<int>((spectrum.channels.count - 1) * stride + groups_.parts.length)};
  }

  void store(const float* values, const Spectrum& spectrum) const {
    const std::int64_t stride = groups_.channels.stride;
    store_values(values, stride, spectrum.channels.count, spectrum.target);
    for (int i = 0; groups_.parts.length == 3 && i < spectrum.channels.count; ++i) {
      spectrum.target.masks[i] |= values[i * stride + 2] > 0 ? 0 : kLabelled;
    }
    if (catalogue_.has_weights && spectrum.target.weights != nullptr)
      store_weights(values + 2, stride, spectrum.channels.count, spectrum.target);
    if (flags_.empty()) return;
    const auto [window, pol] = std::div(spectrum.plane, groups_.pols.length);
    flags_.label(all_rows_[spectrum.row], static_cast<int>(window), stokes_of(pol), spectrum);
  }

  Groups groups_;
  TrackRows rows_;
  SharedList<Place> places_;
  uvfits::FlagTable flags_;
  std::vector<Groups::Row> all_rows_;  ///< Kept only for the flag table.
};

}  // namespace

std::unique_ptr<Reader> open_uvfits(const RawFile& file, FitsFile fits) {
  return std::make_unique<UvfitsReader>(file, std::move(fits));
}

}  // namespace rfiscope
