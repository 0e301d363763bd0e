#pragma once

#include "io/hdf5/spectrum_array.h"
#include "io/row_index.h"

namespace rfiscope {

/// The `/Header` group that pyuvdata's files share, and how it maps onto their data arrays.
/// It trusts array lengths alone, since the header's counts are often wrong.
class UvHeader {
 public:
  /// Fills in the catalogue's telescope, antennas, bands and tracks.
  UvHeader(const hdf5::Node& file, Catalogue& catalogue);

  /// Checks the dataset's shape against the header's.
  hdf5::SpectrumArray open_array(hdf5::Node dataset) const;
  std::vector<hdf5::Spectrum> spectra_of(std::span<const Piece> pieces) const;

 private:
  /// Where a band lies in the arrays. Its channels need not be neighbours there.
  struct Place {
    int first_plane = 0;
    std::vector<Span> runs;
  };

  void read_bands(const hdf5::Node& header, Catalogue& catalogue);
  void read_rows(const hdf5::Node& header, Catalogue& catalogue);

  hsize_t row_count_ = 0;
  hsize_t stacked_bands_ = 1;  ///< The length of the old files' window axis.
  hsize_t channel_count_ = 0;
  hsize_t pol_count_ = 0;
  std::vector<Place> places_;
  std::vector<BaselineRows> baselines_;
};

}  // namespace rfiscope
