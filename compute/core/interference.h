#pragma once

#include <cmath>
#include <vector>

#include "core/geometry.h"
#include "core/random.h"

namespace rfiscope {

inline constexpr double kTurn = 2 * M_PI;  // Qt's moc cannot parse <numbers>.

/// One transmitter's presence in a waterfall.
struct Emission {
  Span channels;  ///< At its first time.
  Span times;
  int period = 1;  ///< It is on for the first `on` times of each period.
  int on = 1;
  int sweep = 0;  ///< How many channels it has moved by its last time.
  bool quadratic = false;
  float strength = 1;     ///< Its amplitude, in deviations of either part of the noise.
  std::uint64_t key = 0;  ///< Of the draws that tell how each antenna sees it.

  Span channels_at(int time) const;
};

/// The RFI of rfi_toolbox's six kinds in a waterfall of any size. The waterfall is divided into
/// blocks of the size that those kinds are defined for, and each block has its own draws.
class Interference {
 public:
  /// Strengths are spread evenly in the logarithm. `amount` multiplies the number of transmitters.
  Interference(Random random, Shape shape, Range strengths, double amount);

  /// All that may be on at this time. Times of one block of `kBlock` give the same list.
  std::vector<Emission> around(int time) const;

  static constexpr Shape kBlock{2048, 512};

 private:
  void add_layer(Random random, int time, std::vector<Emission>& drawn) const;

  Random random_;
  Shape shape_;
  Range strengths_;
  double amount_;
};

}  // namespace rfiscope
