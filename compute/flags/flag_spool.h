// New flags as bits in a temporary file: they arrive by waterfall, but files need them by row.

#pragma once

#include "observation/observation.h"
#include "storage/mapped_file.h"

namespace rfiscope {

class FlagSpool {
 public:
  /// A time of a group, and the row of a file that it goes to.
  struct Entry {
    std::int64_t row;
    int group;
    int time;
  };

  /// The groups must outlive the spool.
  FlagSpool(const Path& beside, std::span<const WaterfallGroup> groups);

  /// Flags a tile's own samples where their masks have any bit of `counted`, and clears no flag.
  /// `masks` is ordered (channel, time).
  void put(WaterfallId id, const Tile& tile, const MaskBits* masks, MaskBits counted);
  /// Flags the labelled samples in a region of a waterfall. `masks` is ordered (time, channel).
  void put_spectra(WaterfallId id, Region region, const MaskBits* masks);
  /// Syncs the file after the last `put`. Throws an Error if the disk has lost any flags.
  void finish() const { bytes_.sync(); }

  std::span<const WaterfallGroup> groups() const { return groups_; }
  /// Writes 0 or 1 to `flags` for each of `channels`, which count from the group's first.
  void get(WaterfallId id, int time, Span channels, std::uint8_t* flags, std::int64_t stride) const;

 private:
  std::uint8_t* spectrum(WaterfallId id, int time) const;

  std::span<const WaterfallGroup> groups_;
  std::vector<std::int64_t> starts_;  ///< The byte offset of each group, then the total size.
  PendingFile file_;
  MappedFile bytes_;
};

}  // namespace rfiscope
