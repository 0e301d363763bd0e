// The interface that every file format implements.

#pragma once

#include <span>

#include "catalogue/catalogue.h"
#include "catalogue/flag_column.h"
#include "catalogue/site.h"
#include "core/error.h"
#include "core/image.h"
#include "core/progress.h"
#include "storage/expanded_chunks.h"

namespace rfiscope {

/// The memory that receives consecutive samples.
struct Destination {
  float* values = nullptr;
  MaskBits* masks = nullptr;
  bool complex = false;
  float* weights = nullptr;  ///< If set, a reader whose catalogue `has_weights` fills it too.

  Destination from(std::int64_t sample) const {
    return {values + sample * (complex ? 2 : 1), masks + sample, complex,
            weights != nullptr ? weights + sample : nullptr};
  }
};

/// A rectangle of a waterfall to read. `target` is filled as (time, channel), as files store it.
struct ReadRegion {
  int track = 0;
  int pol = 0;
  Span channels;
  Span times;
  Destination target;

  Destination spectrum(int time) const {
    return target.from(std::int64_t{time - times.first} * channels.count);
  }
};

/// The layout of a file that is a single array. Strides and starts count elements.
struct ArrayPlaces {
  Extents shape;  ///< The shape that NumPy reports.
  bool fortran_order = false;
  std::int64_t channel_stride = 0;
  std::int64_t time_stride = 0;
  std::function<std::int64_t(int track, int pol)> start;
};

/// How a file stores the channels of a band, which a UVFlag file for it must repeat.
struct StoredChannels {
  std::vector<double> widths_hz;  ///< Empty if the file does not give them.
  /// Each channel's index on the file's whole frequency axis. Empty if bands follow one another.
  std::vector<int> positions;
  bool flex_pol = false;  ///< Whether the band is a UVH5 window with its own single polarisation.
};

/// An open file. One thread at a time may read from it, and reading never changes it.
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  const Catalogue& catalogue() const { return catalogue_; }

  /// Lets an observation's files keep what they have decompressed in one scratch file.
  void share(std::shared_ptr<ExpandedChunks> chunks) { expanded_ = std::move(chunks); }
  /// Closes any descriptor that stays open between reads. The next read opens it again.
  virtual void rest() {}

  /// Fills all the regions in one pass through the file. Here and below, several threads may write
  /// at once, so no two regions may share a sample of their targets.
  virtual void read(std::span<const ReadRegion> regions, const Progress& progress) = 0;
  /// Labels the samples where this file's values are not zero, and changes nothing else.
  virtual void read_as_labels(std::span<const ReadRegion> /*regions*/,
                              const Progress& /*progress*/) {
    throw Error("{} cannot give labels.", catalogue_.name);
  }
  /// Adds `kStrengthBits` to the masks, if the file is a simulation that knows its RFI's strength.
  virtual void add_strengths(std::span<const ReadRegion> /*regions*/) {}

  /// Returns the file's row that holds a time of a track.
  virtual std::int64_t row_of(int /*track*/, int time) const { return time; }
  /// Counts the rows before `row_of(track, time)` that have the same baseline, band and time.
  int repeat_of(int track, int time) const;
  virtual StoredChannels stored_channels(int /*band*/) const { return {}; }

  /// Returns nothing if the file does not give its location.
  virtual std::optional<Site> site() const { return std::nullopt; }
  /// Returns null unless the format's flags can be rewritten. The reader must outlive the result.
  virtual std::unique_ptr<FlagColumn> flag_column() { return nullptr; }
  /// Returns nothing unless the file is a single array.
  virtual std::optional<ArrayPlaces> array_places() const { return std::nullopt; }

 protected:
  Catalogue catalogue_;
  std::shared_ptr<ExpandedChunks> expanded_ = std::make_shared<ExpandedChunks>();
};

}  // namespace rfiscope
