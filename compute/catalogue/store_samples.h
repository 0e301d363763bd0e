// Converts a file's numbers and flags to float samples and masks, for every reader.

#pragma once

#include "catalogue/reader.h"
#include "core/label_info.h"
#include "core/wide.h"

namespace rfiscope {

/// Zeroes each sample that is not finite and sets its mask to `kInvalid`. Clears all other masks.
void mark_invalid(int count, Destination target);

/// `store_values` for complex float32, which most visibilities are.
void store_complex_floats(const float* numbers, std::int64_t stride, int count, Destination target);

/// Stores `count` samples that lie `stride` numbers apart; a complex one is two neighbouring
/// numbers. NaN and whatever float32 cannot hold become an invalid zero. Labels are cleared.
template <class Number>
void store_values(const Number* numbers, std::int64_t stride, int count, Destination target) {
  if constexpr (std::is_same_v<Number, float>) {
    if (target.complex) return store_complex_floats(numbers, stride, count, target);
  }
  float* __restrict values = target.values;
  if (!target.complex) {
    for (std::int64_t i = 0; i < count; ++i) values[i] = static_cast<float>(numbers[i * stride]);
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      values[2 * i] = static_cast<float>(numbers[i * stride]);
      values[2 * i + 1] = static_cast<float>(numbers[i * stride + 1]);
    }
  }
  mark_invalid(count, target);
}

inline void label_all(int count, Destination target) {
  for (MaskBits& mask_bits : std::span(target.masks, count)) mask_bits |= kLabelled;
}

/// Labels the samples whose flag is not zero.
template <class Number>
RFISCOPE_WIDE void store_labels(const Number* flags, std::int64_t stride, int count,
                                Destination target) {
  MaskBits* __restrict masks = target.masks;
  const auto add = [&](auto step) {
    for (std::int64_t i = 0; i < count; ++i) masks[i] |= flags[i * step] != 0 ? kLabelled : 0;
  };
  // The compiler vectorises the loop only for a constant stride.
  if (stride == 4) return add(std::integral_constant<int, 4>());
  if (stride == 2) return add(std::integral_constant<int, 2>());
  add(stride);
}

template <class Number>
void store_weights(const Number* weights, std::int64_t stride, int count, Destination target) {
  for (std::int64_t i = 0; i < count; ++i)
    target.weights[i] = static_cast<float>(weights[i * stride]);
}

template <class Number>
void store_strengths(const Number* sigmas, std::int64_t stride, int count, Destination target) {
  for (std::int64_t i = 0; i < count; ++i) {
    if (sigmas[i * stride] > 0)
      target.masks[i] |= strength_bits(static_cast<float>(sigmas[i * stride]));
  }
}

}  // namespace rfiscope
