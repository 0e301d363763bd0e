// Finds a quantile by radix selection: a key's 31 bits are found as three digits, each from a
// histogram of the keys that match the earlier digits. The whole thread block calls these
// functions.

#pragma once

#include "cuda/cooperative_launch.cuh"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {

inline constexpr int kSelectingThreads = 512;
inline constexpr int kDigits = 3;
inline constexpr int kDigitBins = 2048;

/// The state of the search for one image's quantile.
struct Search {
  std::uint32_t prefix;  ///< The digits settled so far.
  std::uint32_t rank;    ///< The wanted rank among the keys with that prefix.

  __device__ float result() const { return __uint_as_float(prefix); }
};

struct DigitHistogram {
  /// The extra element counts the keys that belong in no bin, which is quicker than skipping them.
  alignas(Quad<std::uint32_t>) std::uint32_t counts[kDigitBins + 1];

  __device__ static int bits_of(int digit) { return digit == 0 ? 11 : 10; }

  /// Each thread looks after one quad of bins.
  __device__ Quad<std::uint32_t>& thread_quad() {
    static_assert(kSelectingThreads * kQuad == kDigitBins);
    return reinterpret_cast<Quad<std::uint32_t>*>(counts)[thread_in_block()];
  }
  __device__ void clear() { thread_quad() = {}; }

  /// Keys that are left out have the sign bit set, and match no prefix.
  __device__ __forceinline__ void tally(const Quad<float>& keys, int digit, std::uint32_t prefix) {
    const int shift = 10 * (kDigits - 1 - digit);
    const std::uint32_t end = 1U << bits_of(digit);
    std::uint32_t bins[kQuad];
#pragma unroll
    for (int i = 0; i < kQuad; ++i)
      bins[i] = (__float_as_uint(keys.at[i]) >> shift) - (prefix << bits_of(digit));
    // By the last digit very few keys still match the prefix, so most quads can be skipped.
    if (digit == kDigits - 1 && min(min(bins[0], bins[1]), min(bins[2], bins[3])) >= end) return;
#pragma unroll
    for (const std::uint32_t bin : bins) atomicAdd(&counts[bin < end ? bin : kDigitBins], 1);
  }

  /// Settles one more digit, and clears the histogram. With no keys the answer is 0. The block must
  /// synchronise before it uses the search or the histogram again.
  __device__ void settle(int digit, const Quantile& quantile, bool upper, Search& search) {
    constexpr int kWarps = kSelectingThreads / kWarp;
    __shared__ std::uint32_t warp_totals[kWarps];
    const int thread = thread_in_block();
    const int lane = thread % kWarp;
    const Search before = digit == 0 ? Search{} : search;
    const Quad<std::uint32_t> quad = thread_quad();
    clear();
    const std::uint32_t own = quad.at[0] + quad.at[1] + quad.at[2] + quad.at[3];
    const std::uint32_t in_warp = running_sum(own, lane);
    if (lane == kWarp - 1) warp_totals[thread / kWarp] = in_warp;
    __syncthreads();

    const std::uint32_t warp_total = lane < kWarps ? warp_totals[lane] : 0;
    const std::uint32_t by_warp = running_sum(warp_total, lane);
    const std::uint32_t total = __shfl_sync(kAllLanes, by_warp, kWarps - 1);
    std::uint32_t below =
        __shfl_sync(kAllLanes, by_warp - warp_total, thread / kWarp) + in_warp - own;
    if (total == 0) {
      if (thread == 0) search = {};
      return;
    }
    const std::uint32_t rank = digit == 0 ? quantile.rank(total, upper) : before.rank;
#pragma unroll
    for (int i = 0; i < kQuad; below += quad.at[i++]) {
      if (rank - below < quad.at[i])
        search = {before.prefix << bits_of(digit) | (thread * kQuad + i), rank - below};
    }
  }

 private:
  __device__ static std::uint32_t running_sum(std::uint32_t value, int lane) {
#pragma unroll
    for (int lanes = 1; lanes < kWarp; lanes *= 2) {
      const std::uint32_t earlier = __shfl_up_sync(kAllLanes, value, lanes);
      if (lane >= lanes) value += earlier;
    }
    return value;
  }
};

/// The histogram of one digit, summed in global memory over the thread blocks that share an image.
struct GroupHistogram {
  DigitHistogram sums;
  std::uint32_t arrivals;

  __device__ void add(DigitHistogram& own) {
    for (int bin = thread_in_block(); bin < kDigitBins; bin += kSelectingThreads) {
      if (own.counts[bin] > 0) atomicAdd(&sums.counts[bin], own.counts[bin]);
    }
  }

  /// Waits for the group's other blocks, and replaces each thread's quad of bins by the group's.
  __device__ void sum_over_group(DigitHistogram& own, int blocks) {
    add(own);
    __syncthreads();
    if (thread_in_block() == 0) {
      across_blocks(arrivals).fetch_add(1, ::cuda::memory_order_release);
      while (across_blocks(arrivals).load(::cuda::memory_order_acquire) < blocks) {
      }
    }
    __syncthreads();
    const uint4 all = __ldcg(reinterpret_cast<const uint4*>(&sums.thread_quad()));
    own.thread_quad() = {{all.x, all.y, all.z, all.w}};
  }
};

/// A block's state while it selects among keys that it holds. It belongs in shared memory.
struct Selection {
  DigitHistogram histogram;
  Search search;

  /// `for_each_quad(visit)` passes this thread's keys. The histogram must be clear, or hold the
  /// first digit's counts if `has_first_digit`. `of_group` has a zeroed entry for each digit, or is
  /// null if this block holds the whole image.
  template <class ForEachQuad>
  __device__ __forceinline__ float select(const Quantile& quantile, bool upper,
                                          bool has_first_digit, GroupHistogram* of_group,
                                          int group_size, ForEachQuad for_each_quad) {
#pragma unroll
    for (int digit = 0; digit < kDigits; ++digit) {
      const std::uint32_t prefix = digit == 0 ? 0 : search.prefix;
      if (digit > 0 || !has_first_digit)
        for_each_quad([&](const Quad<float>& keys) { histogram.tally(keys, digit, prefix); });
      __syncthreads();
      if (of_group != nullptr) of_group[digit].sum_over_group(histogram, group_size);
      histogram.settle(digit, quantile, upper, search);
      __syncthreads();
    }
    return search.result();
  }
};

/// The static shared memory of a kernel that selects.
inline constexpr int kSelectionBytes = sizeof(Selection) + 1024;

}  // namespace rfiscope::cuda
