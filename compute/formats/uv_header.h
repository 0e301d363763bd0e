// The `/Header` group that pyuvdata's UVH5, UVFlag and calh5 files share, and how it indexes their
// data.

#pragma once

#include "catalogue/row_index.h"
#include "formats/spectrum_array.h"
#include "storage/hdf5/node.h"

namespace rfiscope {

/// A simulation's RFI strengths, in the shape of the flags. pyuvdata ignores this dataset.
inline constexpr const char* kStrengthsPath = "Data/rfi_sigma";

/// The rounding errors of `/Header/time_array`, in seconds. rfiscope writes them with the flags of
/// a filterbank, and pyuvdata ignores them.
inline constexpr const char* kTimeRemainders = "time_remainder_array";

/// Trusts only the lengths of arrays, since the header's counts are often wrong.
class UvHeader {
 public:
  enum class Rows : std::uint8_t {
    baselines,  ///< The arrays are (baseline-time, frequency, polarisation).
    times,      ///< (time, frequency, polarisation).
    antennas,   ///< (antenna, frequency, time, polarisation).
  };

  /// Fills in all of the catalogue but its format and whether it is complex.
  UvHeader(const hdf5::Node& file, Rows rows, Catalogue& catalogue);

  /// Checks the dataset's shape against the header's.
  SpectrumArray open_array(const hdf5::Node& file, const std::string& path,
                           ExpandedChunks& expanded) const;
  std::vector<Spectrum> spectra_of(std::span<const ReadRegion> regions) const;
  void add_strengths(const hdf5::Node& file, std::span<const ReadRegion> regions,
                     ExpandedChunks& expanded) const;

  StoredChannels stored_channels(const hdf5::Node& file, int band) const;

  // `row_of` and `runs_of` apply only to arrays whose rows are baseline-times.
  std::int64_t row_of(int track, int time) const { return rows_[track % rows_.size()][time]; }
  std::vector<FlagRun> runs_of(int track, int pol, const hdf5::Dims& shape) const;

 private:
  /// A band's location in the arrays, where its channels need not be contiguous.
  struct Place {
    int first_plane = 0;
    std::vector<Span> runs;
  };

  void read_bands(const hdf5::Node& header, Catalogue& catalogue);
  bool read_long_band(const hdf5::Node& header, Catalogue& catalogue);
  void read_rows(const hdf5::Node& header, Catalogue& catalogue);
  void read_antennas(const hdf5::Node& header, Catalogue& catalogue);

  Rows kind_;
  std::int64_t row_count_ = 0;
  std::int64_t stacked_bands_ = 1;  ///< The length of the spectral-window axis of old files.
  std::int64_t channel_count_ = 0;
  std::int64_t pol_count_ = 0;
  bool flex_pol_ = false;
  std::vector<Place> places_;
  TrackRows rows_;
  std::vector<int> antenna_places_;  ///< Each track's index on the antenna axis, if there is one.
};

std::optional<Site> read_site(const hdf5::Node& header);

}  // namespace rfiscope
