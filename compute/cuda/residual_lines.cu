// The GPU's jobs along the lines of residuals: medians, sums and Fourier transforms.

#include "cuda/fourier_plans.h"
#include "cuda/jobs.h"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {
namespace {

/// A block takes kWarp lines, with `threadIdx.x` as the line, and divides each among kShares
/// threads.
constexpr int kShares = 32;
const dim3 kStripThreads(kWarp, kShares);

struct OwnLine {
  int image;
  int line;
  bool exists;
};

/// `lines` has one point per line.
__device__ OwnLine own_line(const Grid& lines) {
  const std::int64_t index = std::int64_t{blockIdx.x} * kWarp + threadIdx.x;
  const auto image = static_cast<int>(index / lines.shape.cols);
  return {image, static_cast<int>(index % lines.shape.cols), image < lines.images};
}

unsigned strips_of(const Grid& lines) {
  return static_cast<unsigned>(divide_up<std::int64_t>(lines.samples(), kWarp));
}

/// Each thread takes one sample of a bin, and finds its rank among the others.
__global__ void __launch_bounds__(kWarp* kShares)
    find_medians(const __grid_constant__ LineMediansJob job) {
  static_assert(kShares == LineMediansJob::kMostValues);
  __shared__ float samples[kShares][kWarp];
  const auto [image, index, exists] = own_line(job.bins());
  const auto own = static_cast<int>(threadIdx.y);
  const LineMediansJob::Sample sample = job.sample(image, index, own);
  const float value = exists && sample.exists && sample.line < job.lines.per_image()
                          ? job.value_at(sample.at)
                          : INFINITY;
  samples[own][threadIdx.x] = value;
  __syncthreads();
  int rank = 0;
  int count = 0;
  for (int i = 0; i < kShares; ++i) {
    const float other = samples[i][threadIdx.x];
    rank += (other < value) | ((other == value) & (i < own));
    count += other <= FLT_MAX;
  }
  if (exists && rank == max(count - 1, 0) / 2)
    job.medians[job.bins().at(image, {0, index})] = {count > 0 ? value : NAN, count};
}

template <class Job>
__global__ void __launch_bounds__(kWarp* kShares) sum_columns(const __grid_constant__ Job job) {
  using Terms = typename Job::Terms;
  __shared__ Terms shares[kShares][kWarp];
  const auto [image, col, exists] = own_line(job.lines.grid());
  Terms sums{};
  const auto add = [&](const Terms& terms) {
    for (std::size_t term = 0; term < sums.size(); ++term) sums[term] += terms[term];
  };
  for (int row = threadIdx.y; exists && row < job.lines.length(); row += kShares)
    add(job.terms(image, {row, col}, col));
  shares[threadIdx.y][threadIdx.x] = sums;
  __syncthreads();
  if (threadIdx.y > 0 || !exists) return;
  for (int share = 1; share < kShares; ++share) add(shares[share][threadIdx.x]);
  job.sums[job.lines.index(image, col)] = sums;
}

constexpr int kRowsPerBlock = 4;

/// A warp takes a row.
template <class Job>
__global__ void __launch_bounds__(kWarp* kRowsPerBlock) sum_rows(const __grid_constant__ Job job) {
  const std::int64_t index = std::int64_t{blockIdx.x} * kRowsPerBlock + threadIdx.y;
  const auto image = static_cast<int>(index / job.lines.per_image());
  const auto row = static_cast<int>(index % job.lines.per_image());
  if (image >= job.lines.plane.images) return;
  typename Job::Terms sums{};
  for (int col = threadIdx.x; col < job.lines.length(); col += kWarp) {
    const typename Job::Terms terms = job.terms(image, {row, col}, row);
    for (std::size_t term = 0; term < sums.size(); ++term) sums[term] += terms[term];
  }
  for (float& sum : sums) {
    for (int lanes = kWarp / 2; lanes > 0; lanes /= 2)
      sum += __shfl_xor_sync(kAllLanes, sum, lanes);
  }
  if (threadIdx.x == 0) job.sums[index] = sums;
}

template <class Job>
void launch_row_sums(const Context& context, const Job& job) {
  sum_rows<<<divide_up<std::int64_t>(job.lines.grid().samples(), kRowsPerBlock),
             dim3(kWarp, kRowsPerBlock), 0, context.stream>>>(job);
}

}  // namespace

void launch(const Context& context, const LineMediansJob& job) {
  find_medians<<<strips_of(job.bins()), kStripThreads, 0, context.stream>>>(job);
  check(cudaGetLastError());
}

void launch(const Context& context, const TrimmedSumsJob& job) {
  if (job.lines.are_rows) {
    launch_row_sums(context, job);
  } else {
    sum_columns<<<strips_of(job.lines.grid()), kStripThreads, 0, context.stream>>>(job);
  }
  check(cudaGetLastError());
}

void launch(const Context& context, const StepSumsJob& job) {
  launch_row_sums(context, job);
  check(cudaGetLastError());
}

void launch(const Context& context, const TransformLinesJob& job) {
  if (job.length == 1) return;
  FourierPlans::shared().transform(context, {.inverse = job.inverse, .length = job.length},
                                   job.capacity, job.samples, job.samples);
}

}  // namespace rfiscope::cuda
