// The range of an image's logs and gradients, as thread blocks gather it and tell each other.

#pragma once

#include "cuda/cooperative_launch.cuh"

namespace rfiscope::cuda {

/// Extremes encoded as unsigned integers that start at 0 and only grow, for atomicMax.
struct OrderedExtremes {
  static constexpr auto kRelaxed = ::cuda::memory_order_relaxed;

  std::uint32_t low;
  std::uint32_t high;
  std::uint32_t gradient;

  __device__ static std::uint32_t order(float value) {
    const std::uint32_t bits = __float_as_uint(value);
    return bits >> 31 ? ~bits : bits | 0x80000000;
  }
  __device__ static float value(std::uint32_t ordered) {
    return __uint_as_float(ordered >> 31 ? ordered & 0x7FFFFFFF : ~ordered);
  }

  __device__ void merge(const OrderedExtremes& other) {
    atomicMax(&low, other.low);
    atomicMax(&high, other.high);
    atomicMax(&gradient, other.gradient);
  }
  __device__ Extremes read() const { return {-value(low), value(high), value(gradient)}; }

  // No float is encoded as 0, so a nonzero word shows that it was published and no fence is needed.
  __device__ void publish(const OrderedExtremes& found) {
    across_blocks(low).store(found.low, kRelaxed);
    across_blocks(high).store(found.high, kRelaxed);
    across_blocks(gradient).store(found.gradient, kRelaxed);
  }
  __device__ OrderedExtremes await() {
    OrderedExtremes seen{};
    while (seen.low == 0 || seen.high == 0 || seen.gradient == 0) {
      seen = {across_blocks(low).load(kRelaxed), across_blocks(high).load(kRelaxed),
              across_blocks(gradient).load(kRelaxed)};
    }
    return seen;
  }
};

}  // namespace rfiscope::cuda
