// SumJob on the GPU, where kWarp threads share each of the job's blocks.

#include "cuda/jobs.h"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {
namespace {

/// A warp reads adjacent samples: those of one wide block, or of kWarp narrow ones side by side.
__global__ void __launch_bounds__(kWarp* kWarp)
    sum_blocks(const __grid_constant__ SumJob job, bool wide) {
  __shared__ alignas(Sums) std::byte memory[sizeof(Sums[kWarp][kWarp])];
  auto& shares = reinterpret_cast<Sums(&)[kWarp][kWarp]>(memory);
  const auto share = static_cast<int>(wide ? threadIdx.x : threadIdx.y);
  const auto slot = static_cast<int>(wide ? threadIdx.y : threadIdx.x);
  const std::int64_t index = std::int64_t{blockIdx.x} * kWarp + slot;
  const bool exists = index < job.grid.samples();
  const Shape blocks = job.grid.shape;
  const auto place = static_cast<int>(index % blocks.samples());
  SumsByLabel own;
  if (exists) {
    own = job.share_of(
        static_cast<int>(index / blocks.samples()), {place / blocks.cols, place % blocks.cols},
        wide ? Point{0, share} : Point{share, 0}, wide ? Shape{1, kWarp} : Shape{kWarp, 1});
  }
  const auto gather = [&](Sums& sums) {
    shares[share][slot] = sums;
    __syncthreads();
    for (int other = 1; share == 0 && other < kWarp; ++other) sums.merge(shares[other][slot]);
    __syncthreads();
  };
  gather(own.clean);
  gather(own.labelled);
  if (exists && share == 0) job.sums[index] = own;
}

}  // namespace

void launch(const Context& context, const SumJob& job) {
  sum_blocks<<<divide_up<std::int64_t>(job.grid.samples(), kWarp), dim3(kWarp, kWarp), 0,
               context.stream>>>(job, job.block.cols >= job.block.rows);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
