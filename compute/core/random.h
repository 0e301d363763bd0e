#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "core/portable.h"

namespace rfiscope {

/// A counter-based generator: a draw depends on its keys alone, never on what was drawn for other
/// keys, so that any part of a job can be made in any order. The mixing is SplitMix64's.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed + kGolden)) {}

  /// An independent generator for one of this one's subjects.
  Random keyed(std::uint64_t key) const { return Random(state_ ^ mix(key + kGolden)); }

  Random keyed(std::string_view key) const {
    Random result = keyed(key.size());
    for (const unsigned char letter : key) result = result.keyed(letter);
    return result;
  }

  /// Element `index` of an endless field of uniform noise, from -1 up to 1.
  RFISCOPE_SHARED float noise_at(std::uint64_t index) const {
    return static_cast<float>(mix(state_ + (index + 1) * kGolden) >> 40U) * 0x1p-23F - 1;
  }

  std::uint64_t bits() { return mix(state_ += kGolden); }
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// Both ends are possible.
  int integer(int low, int high) { return low + static_cast<int>(uniform() * (high - low + 1.0)); }

  /// Real and imaginary parts are independent and normal, each of deviation 1.
  std::complex<float> complex_normal() {
    const std::uint64_t draw = bits();
    const float share = (static_cast<float>(draw >> 32U) + 1) * 0x1p-32F;
    const float turn = static_cast<float>(draw & 0xFFFFFFU) * 0x1p-24F;
    return std::polar(std::sqrt(-2 * std::log(share)), 2 * std::numbers::pi_v<float> * turn);
  }

 private:
  static constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;

  RFISCOPE_SHARED static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27U)) * 0x94D049BB133111EB;
    return x ^ (x >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace rfiscope
