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

  /// Counts the samples of one polarisation whose mask has any of the `counted` bits.
  void add(const WaterfallGroup& group, const MaskBits* masks, MaskBits counted);

  std::map<Channel, Occupancy> channels;
  std::map<int, Occupancy> antennas;
  std::map<Time, Occupancy> times;
};

}  // namespace rfiscope
