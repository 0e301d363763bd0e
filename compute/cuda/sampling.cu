// The jobs whose whole work for one output sample is a function that the CPU runs too.

#include "cuda/jobs.h"

namespace rfiscope::cuda {
namespace {

constexpr int kTileCols = 32;
constexpr int kThreadRows = 8;

/// A block takes a tile, whose reads stay close together however the image is turned.
template <int kRowsPerThread, class Visit>
__global__ void __launch_bounds__(kTileCols* kThreadRows)
    visit_tiles(const __grid_constant__ Visit visit, Shape shape, Shape tiles) {
  const int per_image = tiles.rows * tiles.cols;
  const int image = static_cast<int>(blockIdx.x) / per_image;
  const int tile = static_cast<int>(blockIdx.x) % per_image;
  const int top = tile / tiles.cols * kThreadRows * kRowsPerThread + static_cast<int>(threadIdx.y);
  const int col = tile % tiles.cols * kTileCols + static_cast<int>(threadIdx.x);
  if (col >= shape.cols) return;
#pragma unroll
  for (int i = 0; i < kRowsPerThread; ++i) {
    const int row = top + i * kThreadRows;
    if (row < shape.rows) visit(image, Point{row, col});
  }
}

template <int kRowsPerThread, class Visit>
void for_each_sample(const Context& context, int images, Shape shape, const Visit& visit) {
  const Shape tiles{divide_up(shape.rows, kThreadRows * kRowsPerThread),
                    divide_up(shape.cols, kTileCols)};
  visit_tiles<kRowsPerThread>
      <<<images * tiles.samples(), dim3(kTileCols, kThreadRows), 0, context.stream>>>(visit, shape,
                                                                                      tiles);
  check(cudaGetLastError());
}

template <int kParts>
struct WarpSample {
  WarpJob job;
  __device__ void operator()(int image, Point p) const { job.sample<kParts>(image, p); }
};

struct PasteSample {
  PasteJob job;
  __device__ void operator()(int index, Point p) const { job.sample(job.placements[index], p); }
};

struct ShrinkSample {
  ShrinkJob job;
  __device__ void operator()(int, Point p) const { job.sample(p); }
};

}  // namespace

void launch(const Context& context, const WarpJob& job) {
  const Planes& target = job.target;
  if (target.layout.complex) {
    for_each_sample<4>(context, target.count, target.layout.shape, WarpSample<2>{job});
  } else {
    for_each_sample<4>(context, target.count, target.layout.shape, WarpSample<1>{job});
  }
}

void launch(const Context& context, const PasteJob& job) {
  for_each_sample<4>(context, job.count, job.reach, PasteSample{job});
}

void launch(const Context& context, const ShrinkJob& job) {
  for_each_sample<1>(context, 1, job.grid.blocks, ShrinkSample{job});
}

}  // namespace rfiscope::cuda
