// The fixed-point numbers in which flaggers hold residuals, so that their decisions are exact.

#pragma once

#include <cstdint>

#include "primitives/lanes.h"

namespace rfiscope {

/// A residual in 64ths of the noise. For a complex residual, it is the power.
using Level = std::int16_t;
inline constexpr Level kLevelsPerSigma = 64;
inline constexpr Level kNoLevel = INT16_MIN;

RFISCOPE_SHARED Level to_level(float noise_units) {
  const float level = lanes::clamp(noise_units * kLevelsPerSigma, -INT16_MAX, INT16_MAX);
  return static_cast<Level>(static_cast<int>(level + (INT16_MAX + 0.5F)) - INT16_MAX);
}

}  // namespace rfiscope
