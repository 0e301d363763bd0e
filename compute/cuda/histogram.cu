// HistogramJob and TallyJob on the GPU.

#include <algorithm>

#include "cuda/jobs.h"

namespace rfiscope::cuda {
namespace {

constexpr int kHistogramThreads = 512;
constexpr int kBatch = 4;
constexpr int kHistogramRun = kBatch * kHistogramThreads;
constexpr int kCounts = 2 * HistogramJob::kBins;

/// A thread block takes many runs, since clearing and merging its counts costs as much as several.
__global__ void __launch_bounds__(kHistogramThreads)
    count_bins(const __grid_constant__ HistogramJob job, std::int64_t runs_per_image) {
  __shared__ unsigned counts[kCounts];
  for (int bin = threadIdx.x; bin < kCounts; bin += kHistogramThreads) counts[bin] = 0;
  __syncthreads();
  const Planes& source = job.source;
  for (std::int64_t run = blockIdx.x; run < source.count * runs_per_image; run += gridDim.x) {
    const auto image = static_cast<int>(run / runs_per_image);
    const std::int64_t first = run % runs_per_image * kHistogramRun + threadIdx.x;
    float values[kBatch];
    MaskBits masks[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const std::int64_t at = first + i * kHistogramThreads;
      const bool inside = at < source.layout.samples();
      values[i] = inside ? source.plane(image, job.plane)[at] : 0;
      masks[i] = inside ? source.masks_of(image)[at] : kInvalid;
    }
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if (masks[i] < kInvalid) atomicAdd(counts + job.bin_of(values[i], masks[i]), 1);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < kCounts; bin += kHistogramThreads) {
    if (counts[bin] > 0) atomicAdd(job.counts + bin, counts[bin]);
  }
}

__global__ void __launch_bounds__(TallyJob::kValues) tally(const TallyJob job, int per_thread) {
  __shared__ unsigned counts[TallyJob::kValues];
  counts[threadIdx.x] = 0;
  __syncthreads();
  unsigned plain = 0;  // Most LabelInfo bytes are 0, and would contend for one counter.
  for (int i = 0; i < per_thread; ++i) {
    const std::int64_t at = (std::int64_t{blockIdx.x} * per_thread + i) * blockDim.x + threadIdx.x;
    if (at >= job.samples || job.masks[at] >= kInvalid) continue;
    job.label_info[at] == 0 ? ++plain : atomicAdd(counts + job.label_info[at], 1);
  }
  atomicAdd(counts, plain);
  __syncthreads();
  if (counts[threadIdx.x] > 0) atomicAdd(job.counts + threadIdx.x, counts[threadIdx.x]);
}

}  // namespace

void launch(const Context& context, const HistogramJob& job) {
  const auto runs = divide_up<std::int64_t>(job.source.layout.samples(), kHistogramRun);
  const auto blocks = std::min<std::int64_t>(job.source.count * runs, 3 * context.multiprocessors);
  count_bins<<<blocks, kHistogramThreads, 0, context.stream>>>(job, runs);
  check(cudaGetLastError());
}

void launch(const Context& context, const TallyJob& job) {
  constexpr int kPerThread = 32;
  tally<<<divide_up<std::int64_t>(job.samples, kPerThread * TallyJob::kValues), TallyJob::kValues,
          0, context.stream>>>(job, kPerThread);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
