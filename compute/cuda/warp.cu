#include <cmath>

#include "cuda/quad.cuh"
#include "cuda/tiles.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kSide = kTileCols;
constexpr int kMostStagedBytes = 40 << 10;

template <int kParts, int kFirstAxis>
struct WarpSample {
  WarpJob job;

  __device__ void operator()(int index, Point p) const {
    const int slices = kFirstAxis == kSliceAxis ? job.target.layout.depth : 1;
    const int image = index / slices;
    job.sample<kParts, kFirstAxis>(image, job.warps[image], index % slices, p);
  }
};

/// The input indices that a tile reads along one axis, given the position that its corner reads.
__device__ Span reach_of(const FixedCoordinate& q, std::int64_t at_corner) {
  const std::int64_t down = q.per_row * (kSide - 1);
  const std::int64_t across = q.per_col * (kSide - 1);
  const int low =
      FixedCoordinate::floor(at_corner + (down < 0 ? down : 0) + (across < 0 ? across : 0));
  const int high =
      FixedCoordinate::floor(at_corner + (down > 0 ? down : 0) + (across > 0 ? across : 0));
  return {low, high - low + 2};
}

/// Copies a box of the input to shared memory, boundary and all, in whole quads.
template <int kParts>
__device__ __forceinline__ void stage_box(const WarpJob& job, const Parts<kParts>* values,
                                          const Mark* marks, Span rows, Span cols, int pitch,
                                          Parts<kParts>* box_values, Mark* box_marks) {
  constexpr int kLanesAcross = 16;
  const Shape shape = job.source.layout.shape;
  const int thread = static_cast<int>(threadIdx.y * kTileCols + threadIdx.x);
  const bool packed = shape.cols % kQuad == 0;
  for (int col = thread % kLanesAcross * kQuad; col < cols.count; col += kLanesAcross * kQuad) {
#pragma unroll 3
    for (int row = thread / kLanesAcross; row < rows.count; row += kTileThreads / kLanesAcross) {
      const Point p{rows.first + row, cols.first + col};
      const int to = row * pitch + col;
      if (packed && shape.contains(p)) {
        const int from = p.row * shape.cols + p.col;
#pragma unroll
        for (int part = 0; part < kParts; ++part) {
          reinterpret_cast<float4*>(box_values + to)[part] =
              __ldg(reinterpret_cast<const float4*>(values + from) + part);
        }
        if (marks == nullptr) continue;
        *reinterpret_cast<unsigned*>(box_marks + to) =
            __ldg(reinterpret_cast<const unsigned*>(marks + from));
        continue;
      }
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        const std::int64_t from = job.offset(0, {p.row, p.col + i});
        box_values[to + i] = job.read(values, from);
        if (marks != nullptr) box_marks[to + i] = from < 0 ? kInvalid : marks[from];
      }
    }
  }
}

/// A turned row touches a cache line for every few samples, whereas shared memory does not mind.
template <int kParts, bool kLinear>
__global__ void __launch_bounds__(kTileThreads)
    warp_staged(const __grid_constant__ WarpJob job, const Tiles tiles, Shape box) {
  extern __shared__ float4 shared[];
  auto* box_values = reinterpret_cast<Parts<kParts>*>(shared);
  auto* box_marks = reinterpret_cast<Mark*>(box_values + box.samples());

  const int image = tiles.image();
  const Point corner = tiles.corner();
  const Warp& warp = job.warps[image];
  const FixedCoordinate down = warp.input[kRowAxis];
  const FixedCoordinate across = warp.input[kColAxis];
  std::int64_t y = down.at(0, corner);
  std::int64_t x = across.at(0, corner);
  const Span rows = reach_of(down, y);
  Span cols = reach_of(across, x);
  cols = {cols.first & -kQuad, cols.count + (cols.first & (kQuad - 1))};
  const bool marked = job.target.marks != nullptr && tiles.plane() == 0;
  stage_box(job, job.source.samples_of<kParts>(warp.image, tiles.plane()),
            marked ? job.source.marks_of(warp.image) : nullptr, rows, cols, box.cols, box_values,
            box_marks);

  const Point within{static_cast<int>(threadIdx.y), static_cast<int>(threadIdx.x)};
  y += down.per_row * within.row + down.per_col * within.col - rows.first * FixedCoordinate::kOne;
  x += across.per_row * within.row + across.per_col * within.col -
       cols.first * FixedCoordinate::kOne;
  const Shape shape = job.target.layout.shape;
  const Point p{corner.row + within.row, corner.col + within.col};
  Parts<kParts>* values = job.target.samples_of<kParts>(image, tiles.plane()) + shape.offset(p);
  Mark* marks = job.target.marks_of(image) + shape.offset(p);
  __syncthreads();
  if (p.col >= shape.cols) return;
#pragma unroll
  for (int row = 0; row < kSide; row += kThreadRows) {
    if (p.row + row >= shape.rows) break;
    const int nearest = FixedCoordinate::nearest(y) * box.cols + FixedCoordinate::nearest(x);
    const int floor = FixedCoordinate::floor(y) * box.cols + FixedCoordinate::floor(x);
    values[row * shape.cols] =
        kLinear ? WarpJob::bilinear(box_values + floor, box.cols, y, x) : box_values[nearest];
    if (marked) marks[row * shape.cols] = box_marks[nearest];
    y += down.per_row * kThreadRows;
    x += across.per_row * kThreadRows;
  }
}

/// False if the maps are not plain 2-D ones, or shrink so much that a tile's input does not fit.
template <int kParts>
bool launch_staged(const Context& context, const WarpJob& job) {
  const Layout& layout = job.target.layout;
  if (layout.depth > 0 || job.bend_count > 0 || job.spread[0] + job.spread[1] > kSide) return false;
  const auto length = [](double spread) { return static_cast<int>(spread * (kSide - 1) + 3.001); };
  // An odd number of quads spreads a column over the most banks.
  const Shape box{length(job.spread[0]),
                  (divide_up(length(job.spread[1]) + kQuad - 1, kQuad) | 1) * kQuad};
  const std::int64_t bytes = box.samples() * (sizeof(Parts<kParts>) + sizeof(Mark));
  if (bytes > kMostStagedBytes) return false;

  const Tiles tiles(layout.shape, {kSide, kSide});
  auto* kernel = job.sampling.linear ? warp_staged<kParts, true> : warp_staged<kParts, false>;
  kernel<<<tiles.grid(job.target.count, layout.planes), dim3(kTileCols, kThreadRows), bytes,
           context.stream>>>(job, tiles, box);
  check(cudaGetLastError());
  return true;
}

}  // namespace

void launch(const Context& context, const WarpJob& job) {
  const Layout& layout = job.target.layout;
  const std::int64_t slices = std::int64_t{job.target.count} * layout.slices();
  with_parts(layout, [&]<int kParts>() {
    if (layout.depth > 0) {
      for_each_sample<1>(context, slices, layout.shape, WarpSample<kParts, kSliceAxis>{job});
    } else if (!launch_staged<kParts>(context, job)) {
      for_each_sample<2>(context, slices, layout.shape, WarpSample<kParts, kRowAxis>{job});
    }
  });
}

}  // namespace rfiscope::cuda
