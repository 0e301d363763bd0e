// The GPU's jobs along rows or columns.

#include "cuda/jobs.h"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kLineThreads = 256;

/// A warp takes a line.
__global__ void __launch_bounds__(kLineThreads)
    add_up_lines(const __grid_constant__ LinePowerJob job, std::int64_t count) {
  const Lines& lines = job.lines;
  const std::int64_t line = std::int64_t{blockIdx.x} * (kLineThreads / kWarp) + threadIdx.x / kWarp;
  if (line >= count) return;
  const std::int64_t start = lines.start(line / lines.per_image(), line % lines.per_image());
  LinePower power;
#pragma unroll 4
  for (int i = threadIdx.x % kWarp; i < lines.length(); i += kWarp) {
    const int level = job.levels[start + i * lines.step()];
    const bool used = (job.mask[start + i * lines.step()] == 0) & (level != kNoLevel);
    power.squares += used ? LinePowerJob::square(level) : 0;
    power.count += used;
  }
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) {
    power.squares += __shfl_xor_sync(kAllLanes, power.squares, lanes);
    power.count += __shfl_xor_sync(kAllLanes, power.count, lanes);
  }
  if (threadIdx.x % kWarp == 0) job.powers[line] = power;
}

__global__ void __launch_bounds__(kWarp)
    grow_lines(const __grid_constant__ GrowJob job, std::int64_t count) {
  const std::int64_t line = std::int64_t{blockIdx.x} * kWarp + threadIdx.x;
  if (line < count)
    job.grow<1>(job.lines.start(line / job.lines.per_image(), line % job.lines.per_image()), 1);
}

}  // namespace

void launch(const Context& context, const LinePowerJob& job) {
  const std::int64_t count = job.lines.grid().samples();
  add_up_lines<<<divide_up<std::int64_t>(count, kLineThreads / kWarp), kLineThreads, 0,
                 context.stream>>>(job, count);
  check(cudaGetLastError());
}

void launch(const Context& context, const GrowJob& job) {
  const std::int64_t count = job.lines.grid().samples();
  grow_lines<<<divide_up<std::int64_t>(count, kWarp), kWarp, 0, context.stream>>>(job, count);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
