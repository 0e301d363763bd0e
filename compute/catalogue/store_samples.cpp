#include "catalogue/store_samples.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace rfiscope {

void mark_invalid(int count, Destination target) {
  const std::int64_t parts = target.complex ? 2 : 1;
  const auto not_finite = [](float value) { return !(std::abs(value) <= FLT_MAX); };
  std::fill_n(target.masks, count, 0);
  int any = 0;  // Not std::any_of, whose early exit would prevent vectorising.
  for (std::int64_t i = 0; i < parts * count; ++i) any |= not_finite(target.values[i]) ? 1 : 0;
  for (std::int64_t i = 0; any != 0 && i < count; ++i) {
    float* sample = target.values + parts * i;
    if (std::none_of(sample, sample + parts, not_finite)) continue;
    std::fill_n(sample, parts, 0);
    target.masks[i] = kInvalid;
  }
}

void store_complex_floats(const float* numbers, std::int64_t stride, int count,
                          Destination target) {
#ifdef __SSE2__
  // A pass is far larger than the caches. Stores that bypass them need not first read what they
  // replace, and take under half the time. Any later lock or atomic operation completes them.
  constexpr int kWorthStreaming = 64;
  if (count >= kWorthStreaming && count % 2 == 0 &&
      reinterpret_cast<std::uintptr_t>(target.values) % sizeof(__m128) == 0) {
    const auto sample = [&](std::int64_t i) {
      return _mm_castsi128_ps(_mm_loadu_si64(numbers + i * stride));
    };
    __m128 nan_unless_finite = _mm_setzero_ps();
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; i += 2) {
      const __m128 two = _mm_movelh_ps(sample(i), sample(i + 1));
      _mm_stream_ps(target.values + 2 * i, two);
      nan_unless_finite = _mm_or_ps(nan_unless_finite, _mm_sub_ps(two, two));
    }
    if (_mm_movemask_ps(_mm_cmpunord_ps(nan_unless_finite, nan_unless_finite)) == 0) {
      std::fill_n(target.masks, count, 0);
    } else {
      mark_invalid(count, target);
    }
    return;
  }
#endif
  for (std::int64_t i = 0; i < count; ++i)
    std::memcpy(target.values + 2 * i, numbers + i * stride, 2 * sizeof(float));
  mark_invalid(count, target);
}

}  // namespace rfiscope
