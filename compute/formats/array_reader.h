// Reads the formats that are a single array, with an optional second array of labels.

#pragma once

#include <optional>

#include "formats/formats.h"
#include "formats/spectrum_array.h"

namespace rfiscope {

/// The role of each of an array's axes. All other axes enumerate images.
struct ArrayAxes {
  int time = 0;
  int channel = 0;
  std::optional<int> pol;
  bool reversed = false;  ///< Whether the file is in Fortran order, which reverses the axes.
  bool cube = false;      ///< Whether `pol` counts the slices of a cube.

  /// Parses `--axes` and `--cube`. By default the last axes are slice, channel and time.
  static ArrayAxes parse(const FormatOptions& options, const StoredArray::Form& array);
};

/// Opens an array anew for each read, so that a file costs no descriptor in between.
using ArrayOpener = std::function<std::unique_ptr<StoredArray>(ExpandedChunks&)>;

class ArrayReader final : public Reader {
 public:
  /// `known` has the name and the format, and whatever the file gives of the one band, its
  /// polarisations, the times and the tracks.
  ArrayReader(Catalogue known, ArrayAxes axes, ArrayOpener values, ArrayOpener labels = nullptr);

  void read(std::span<const ReadRegion> regions, const Progress& progress) override;
  void read_as_labels(std::span<const ReadRegion> regions, const Progress& progress) override;
  std::optional<ArrayPlaces> array_places() const override;

 private:
  SpectrumArray open(const ArrayOpener& opener) const {
    return {opener(*expanded_), axes_.time, axes_.channel, *expanded_};
  }
  std::int64_t plane_of(const ReadRegion& region) const;
  std::vector<Spectrum> spectra_of(std::span<const ReadRegion> regions) const;

  ArrayOpener values_;
  ArrayOpener labels_;
  ArrayAxes axes_;
  Extents shape_;
};

/// "/vis (4, 64, 12) and /mask (4, 64, 12)".
std::string describe(const std::vector<ArrayUnnamed::Offer>& offers);

}  // namespace rfiscope
