// CountJob on the GPU.

#include "cuda/jobs.h"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kCountingThreads = 256;
/// A thread takes a cell of this many quads, one below the other, so that their loads overlap.
constexpr int kCellRows = 4;
constexpr int kCellsPerBlock = 4 * kCountingThreads;

__device__ void add_warps_counts(MaskCounts found, MaskCounts& all) {
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) {
    found.labelled += __shfl_xor_sync(kAllLanes, found.labelled, lanes);
    found.invalid += __shfl_xor_sync(kAllLanes, found.invalid, lanes);
    found.zeros += __shfl_xor_sync(kAllLanes, found.zeros, lanes);
  }
  if (threadIdx.x % kWarp != 0) return;
  if (found.labelled > 0) atomicAdd(&all.labelled, found.labelled);
  if (found.invalid > 0) atomicAdd(&all.invalid, found.invalid);
  if (found.zeros > 0) atomicAdd(&all.zeros, found.zeros);
}

/// Counts a cell by its masks, and reads only the values of labelled samples. Returns false, with
/// nothing counted, if that is not enough.
__device__ __forceinline__ bool count_by_masks(const ImageReader& reader, Point cell, Zeros zeros,
                                               MaskCounts& found) {
  std::uint32_t masks[kCellRows];
  if (zeros == Zeros::all || !reader.load_masks(cell, masks)) return false;
  MaskCounts own = found;
  std::uint32_t any_labelled = 0;
#pragma unroll
  for (std::uint32_t& word : masks) {
    own.invalid += __popc(word & kInvalid * kEveryByte);
    word &= ~(word >> 1) & kEveryByte;
    own.labelled += __popc(word);
    any_labelled |= word;
  }
  if (zeros == Zeros::labelled && any_labelled != 0) {
    float parts[kCellRows * kQuad];
#pragma unroll
    for (int i = 0; i < kCellRows * kQuad; ++i) {
      parts[i] = 1;
      if ((masks[i / kQuad] >> (i % kQuad * 8) & kLabelled) != 0)
        parts[i] = reader.real_part({cell.row + i / kQuad, cell.col + i % kQuad});
    }
    bool may_have_zero = false;
#pragma unroll
    for (const float part : parts) may_have_zero |= part == 0;
    if (may_have_zero) return false;
  }
  found = own;
  return true;
}

/// Each quad that `cells` lists stands for kCellRows quads, one below the other.
__global__ void __launch_bounds__(kCountingThreads)
    count_masks(const __grid_constant__ CountJob job, const QuadRuns cells) {
  const Shape shape = job.source.shape;
  const ImageReader reader(job.source, cells.image());
  MaskCounts found;
  cells.for_each([&](int, Point p) {
    p.row *= kCellRows;
    if (count_by_masks(reader, p, job.zeros, found)) return;
#pragma unroll 1
    for (int row = p.row; row < min(p.row + kCellRows, shape.rows); ++row) {
      const SampleQuad quad = reader.load({row, p.col});
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        if (p.col + i < shape.cols)
          found.add({quad.re[i], quad.im[i], quad.mask_bits(i)}, job.zeros);
      }
    }
  });
  add_warps_counts(found, job.counts[cells.image()]);
}

__global__ void __launch_bounds__(kCountingThreads)
    count_warped_masks(const __grid_constant__ CountJob job, const QuadRuns runs) {
  const ImageReader reader(job.source, runs.image());
  const Warp warp = job.warp.warps[runs.image()];
  MaskCounts found;
  runs.for_each([&](int, Point p) {
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      if (p.col + i < job.warp.target.layout.shape.cols)
        found.add(reader.fetch_mask(job.warp.nearest_input(warp, {p.row, p.col + i})));
    }
  });
  add_warps_counts(found, job.counts[runs.image()]);
}

}  // namespace

void launch(const Context& context, const CountJob& job) {
  const Shape shape = job.source.shape;
  const bool warped = job.warp.warps != nullptr;
  const QuadRuns runs =
      warped ? QuadRuns(job.warp.target.layout.shape, kCellRows * kCellsPerBlock)
             : QuadRuns({divide_up(shape.rows, kCellRows), shape.cols}, kCellsPerBlock);
  const auto kernel = warped ? count_warped_masks : count_masks;
  kernel<<<runs.runs_per_image * job.source.count, kCountingThreads, 0, context.stream>>>(job,
                                                                                          runs);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
