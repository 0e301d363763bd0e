#pragma once

// How stored numbers become samples, for every reader.

#include <cfloat>
#include <cmath>

#include "io/reader.h"

namespace rfiscope {

/// Stores `count` samples that lie `stride` numbers apart; a complex one is two neighbouring
/// numbers. NaN and whatever float32 cannot hold become an invalid zero. Labels are cleared.
template <class Number>
void store_values(const Number* numbers, std::int64_t stride, int count, Destination target) {
  float* __restrict values = target.values;
  Mark* __restrict marks = target.marks;
  if (target.complex) {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto re = static_cast<float>(numbers[i * stride]);
      const auto im = static_cast<float>(numbers[i * stride + 1]);
      const bool finite = std::abs(re) <= FLT_MAX && std::abs(im) <= FLT_MAX;
      values[2 * i] = finite ? re : 0;
      values[2 * i + 1] = finite ? im : 0;
      marks[i] = finite ? 0 : kInvalid;
    }
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    const auto value = static_cast<float>(numbers[i * stride]);
    const bool finite = std::abs(value) <= FLT_MAX;
    values[i] = finite ? value : 0;
    marks[i] = finite ? 0 : kInvalid;
  }
}

/// Labels the samples whose flag is not zero.
template <class Number>
void store_labels(const Number* flags, std::int64_t stride, int count, Destination target) {
  Mark* __restrict marks = target.marks;
  for (std::int64_t i = 0; i < count; ++i) marks[i] |= flags[i * stride] != 0 ? kLabelled : 0;
}

}  // namespace rfiscope
