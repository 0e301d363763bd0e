// A counter-based random generator, with SplitMix64's mixing. A draw depends on its keys alone,
// never on what was drawn for other keys, so the parts of a job can be computed in any order.
// Never draw twice within one call's arguments or one sum: compilers differ in the order.

#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "core/portable.h"

namespace rfiscope {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed + kGolden)) {}

  /// Derives an independent generator for `key`.
  Random keyed(std::uint64_t key) const { return Random(state_ ^ mix(key + kGolden)); }

  Random keyed(std::string_view key) const {
    Random result = keyed(key.size());
    for (const unsigned char letter : key) result = result.keyed(letter);
    return result;
  }

  /// Returns element `index` of an endless array of uniform noise in [-1, 1).
  RFISCOPE_SHARED float noise_at(std::uint64_t index) const {
    return static_cast<float>(mix(state_ + (index + 1) * kGolden) >> 40U) * 0x1p-23F - 1;
  }

  std::uint64_t bits() { return mix(state_ += kGolden); }
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// Draws from `low` to `high` inclusive.
  int integer(int low, int high) { return low + static_cast<int>(uniform() * (high - low + 1.0)); }

  /// Draws independent standard normal real and imaginary parts.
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
