// The share of samples that are labelled, in all and by channel, antenna and time.

#pragma once

#include <map>

#include "observation/waterfall_group.h"

namespace rfiscope {

struct Occupancy {
  std::int64_t labelled = 0;
  std::int64_t samples = 0;

  void merge(const Occupancy& other) {
    labelled += other.labelled;
    samples += other.samples;
  }
  double share() const { return static_cast<double>(labelled) / static_cast<double>(samples); }
};

/// Counts a tile's own samples whose mask has any of the `counted` bits.
Occupancy occupancy_of(const Tile& tile, const MaskBits* masks, MaskBits counted);

/// Returns how many neighbours along an axis share one entry of a table, so that it stays small.
inline int entry_width(int length) {
  return divide_up(length, 1 << 20);
}

/// Each entry is named after the first channel or time that it covers.
struct OccupancyTables {
  struct Channel {
    int spw = 0;
    int number = 0;  ///< In the file's whole spectral window.
    std::optional<double> frequency_hz;

    bool operator<(const Channel& other) const {
      return std::tie(spw, number, frequency_hz) <
             std::tie(other.spw, other.number, other.frequency_hz);
    }
  };
  struct Time {
    bool is_date = false;
    PreciseCoordinate value = 0;  ///< A Julian date in UTC, or else an index.

    bool operator<(const Time& other) const {
      return std::tie(is_date, value) < std::tie(other.is_date, other.value);
    }
  };

  /// Counts one polarisation of a group or a tile, like `occupancy_of`.
  void add(const WaterfallGroup& group, const MaskBits* masks, MaskBits counted);

  std::map<Channel, Occupancy> channels;
  std::map<int, Occupancy> antennas;
  std::map<Time, Occupancy> times;
};

}  // namespace rfiscope
