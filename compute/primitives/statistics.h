// The jobs that find each image's quantiles and label its outliers.

#pragma once

#include <cstdint>

#include "primitives/source.h"

namespace rfiscope {

/// An order statistic of each image's valid amplitudes; 0 where there are none.
struct Quantile {
  double share = 0.5;     ///< Picks the sorted value at floor(share * (n - 1)).
  bool midpoint = false;  ///< Averages that value with the one at ceil(share * (n - 1)).
  bool skip_zeros = false;
  const float* centres = nullptr;  ///< If given, ranks distances from each image's centre.

  template <class Count>
  RFISCOPE_SHARED Count rank(Count count, bool upper) const {
    // Without the slack, 0.29 * 100 would round down to 28.
    const double position = share * static_cast<double>(count - 1);
    return static_cast<Count>(upper ? ceil(position - 1e-6) : position + 1e-6);
  }
};

struct QuantileJob {
  Source source;
  Quantile quantile;
  float* results = nullptr;
};

/// Replaces the labels by |amplitude - centre| > limit * spread, with each image's own statistics.
struct OutlierJob {
  Source source;
  const float* centres = nullptr;
  const float* spreads = nullptr;
  float limit = 0;
  MaskBits* masks = nullptr;

  RFISCOPE_SHARED MaskBits relabel(MaskBits mask_bits, float amplitude, float centre,
                                   float spread) const {
    const bool outlier =
        (mask_bits & kInvalid) == 0 && lanes::abs(amplitude - centre) > limit * spread;
    return (mask_bits & kInvalid) | (outlier ? kLabelled : 0);
  }
};

namespace lanes {

/// Returns a sort key, which is nonnegative so that its bits sort too, or -1 for a left-out sample.
template <class V, class Mask>
RFISCOPE_SHARED V rank_key(V amplitude, float centre, bool skip_zeros, Mask invalid) {
  const V key = select(invalid, V(-1.F), abs(amplitude - V(centre)));
  return skip_zeros ? select(amplitude > V(0.F), key, V(-1.F)) : key;
}

}  // namespace lanes
}  // namespace rfiscope
