// Draws random RFI, of rfi_toolbox's six kinds, for a waterfall of any size.

#pragma once

#include <cmath>
#include <vector>

#include "core/geometry.h"
#include "core/random.h"

namespace rfiscope {

inline constexpr double kTurn = 2 * M_PI;  // Qt's moc cannot parse <numbers>.

/// One transmitter's signal in a waterfall.
struct Emission {
  Span channels;  ///< The channels at the first time.
  Span times;
  int period = 1;  ///< The signal is on for the first `on` times of each period.
  int on = 1;
  int sweep = 0;  ///< The drift in channels from the first time to the last.
  bool quadratic = false;
  float strength = 1;     ///< The amplitude, in sigma of the noise's real or imaginary part.
  std::uint64_t key = 0;  ///< Seeds the draws of how each antenna sees the signal.

  Span channels_at(int time) const;
};

/// Divides the waterfall into blocks of `kBlock`, the size that the six kinds are defined for, and
/// draws each block separately.
class Interference {
 public:
  /// Strengths are log-uniform. `amount` multiplies the number of transmitters.
  Interference(Random random, Shape shape, Range strengths, double amount);

  /// Returns the emissions that may be on at `time` in these channels. All times of a block give
  /// the same list.
  std::vector<Emission> around(int time, Span channels = {0, INT32_MAX}) const;

  static constexpr Shape kBlock{2048, 512};

 private:
  void add_layer(Random random, int time, Span wanted, std::vector<Emission>& drawn) const;

  Random random_;
  Shape shape_;
  Range strengths_;
  double amount_;
};

}  // namespace rfiscope
