#pragma once

#include <array>
#include <cmath>
#include <compare>

namespace rfiscope {

/// The integers that a file stores its data as; 0 bits for floating point.
struct Integers {
  int bits = 0;
  bool is_signed = false;

  double full_scale() const { return std::ldexp(1.0, is_signed ? bits - 1 : bits); }
  auto operator<=>(const Integers&) const = default;
};

/// What stages need to know of a waterfall besides its layout.
struct Traits {
  Integers integers;
  std::array<bool, 3> uneven{};  ///< Whether each axis's spacing varies.

  auto operator<=>(const Traits&) const = default;
};

}  // namespace rfiscope
