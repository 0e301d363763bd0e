// How an image continues beyond its edges, for padding and warping.

#pragma once

#include <cstdint>

#include "core/portable.h"

namespace rfiscope {

/// Each example shows the three samples to the left of `abcd`.
enum class Boundary : std::uint8_t {
  constant,   ///< An invalid constant.
  edge,       ///< `aaa`
  symmetric,  ///< `cba`
  reflect,    ///< `dcb`
  wrap,       ///< `bcd`
  zero,       ///< Valid zeros, as rfi_toolbox pads.
};

/// Maps `index` onto an axis of `length` samples. Returns -1 where the boundary is a constant.
RFISCOPE_SHARED int fold_index(int index, int length, Boundary boundary) {
  if (index >= 0 && index < length) return index;
  if (boundary == Boundary::constant || boundary == Boundary::zero) return -1;
  if (boundary == Boundary::edge || length == 1) return index < 0 ? 0 : length - 1;
  const int mirror = boundary == Boundary::symmetric ? 2 * length - 1 : 2 * length - 2;
  int period = boundary == Boundary::symmetric ? mirror + 1 : mirror;
  if (boundary == Boundary::wrap) period = length;
  // Most indices lie within one period, and a division is slow.
  int folded = index >= -period && index < period ? index : index % period;
  if (folded < 0) folded += period;
  return folded < length ? folded : mirror - folded;
}

}  // namespace rfiscope
