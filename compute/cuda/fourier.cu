// Lines go through cuFFT a part at a time, so that packing and unpacking them stays in the L2
// cache.

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "cuda/fourier_plans.h"
#include "cuda/tiles.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kPerThread = kTileCols / kThreadRows;

/// The lines that are in the scratch buffer.
struct Part {
  std::int64_t first;
  int lines;
  bool* alive;  ///< For each line, whether any sample is valid. Null without marks.
};

/// For lines in one piece: calls `visit(i, line, index)` for this thread's elements.
template <class Visit>
__device__ __forceinline__ void for_each_element(int lines, unsigned length, Visit visit) {
#pragma unroll
  for (unsigned i = 0; i < kPerThread; ++i) {
    const unsigned element = (blockIdx.x * kPerThread + i) * kTileThreads + threadIdx.x;
    const unsigned line = element / length;
    if (line < lines) visit(i, static_cast<int>(line), static_cast<int>(element - line * length));
  }
}

template <int kParts>
__device__ Parts<kParts> first_parts(const Parts<2>& value) {
  Parts<kParts> parts;
  for (int i = 0; i < kParts; ++i) parts[i] = value[i];
  return parts;
}

template <int kParts>
__global__ void __launch_bounds__(kTileThreads)
    pack_rows(const __grid_constant__ FourierJob job, const Part part, Parts<kParts>* packed) {
  const int length = job.inputs();
  Parts<2> values[kPerThread];
  bool alive[kPerThread] = {};
  for_each_element(part.lines, length, [&](int i, int line, int index) {
    values[i] = job.packed((part.first + line) * length, index, alive[i]);
  });
  for_each_element(part.lines, length, [&](int i, int line, int index) {
    packed[line * length + index] = first_parts<kParts>(values[i]);
    if (alive[i] && part.alive != nullptr) part.alive[line] = true;
  });
}

template <int kParts>
__global__ void __launch_bounds__(kTileThreads)
    unpack_rows(const __grid_constant__ FourierJob job, const Part part,
                const Parts<kParts>* results, float scale) {
  const int length = job.outputs();
  Parts<kParts> values[kPerThread];
  bool alive[kPerThread];
  for_each_element(part.lines, length, [&](int i, int line, int index) {
    values[i] = results[line * length + index];
    alive[i] = part.alive != nullptr && part.alive[line];
  });
  for_each_element(part.lines, length, [&](int i, int line, int index) {
    job.unpack((part.first + line) * length, index, values[i], scale, alive[i]);
  });
}

// In these two, a tile's rows are elements and its columns are lines. It turns in shared memory.

template <int kParts>
__global__ void __launch_bounds__(kTileThreads)
    pack_columns(const __grid_constant__ FourierJob job, const Part part, Parts<kParts>* packed,
                 const Tiles tiles) {
  __shared__ Parts<kParts> tile[kTileCols][kTileCols + 1];
  const auto [top, left] = tiles.corner();
  const auto lane = static_cast<int>(threadIdx.x);
  const auto row = static_cast<int>(threadIdx.y);
  if (left + lane < part.lines) {
    const std::int64_t start = job.start_of(part.first + left + lane, job.inputs());
    bool alive = false;
#pragma unroll
    for (int i = 0; i < kTileCols; i += kThreadRows) {
      const int index = min(top + row + i, job.inputs() - 1);
      tile[row + i][lane] = first_parts<kParts>(job.packed(start, index, alive));
    }
    if (alive && part.alive != nullptr) part.alive[left + lane] = true;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kTileCols; i += kThreadRows) {
    const Point p{left + row + i, top + lane};
    if (Shape{part.lines, job.inputs()}.contains(p))
      packed[p.row * job.inputs() + p.col] = tile[lane][row + i];
  }
}

template <int kParts>
__global__ void __launch_bounds__(kTileThreads)
    unpack_columns(const __grid_constant__ FourierJob job, const Part part,
                   const Parts<kParts>* results, float scale, const Tiles tiles) {
  __shared__ Parts<kParts> tile[kTileCols][kTileCols + 1];
  const auto [top, left] = tiles.corner();
  const auto lane = static_cast<int>(threadIdx.x);
  const auto row = static_cast<int>(threadIdx.y);
#pragma unroll
  for (int i = 0; i < kTileCols; i += kThreadRows) {
    const Point p{left + row + i, top + lane};
    if (Shape{part.lines, job.outputs()}.contains(p))
      tile[lane][row + i] = results[p.row * job.outputs() + p.col];
  }
  __syncthreads();
  if (left + lane >= part.lines) return;
  const std::int64_t start = job.start_of(part.first + left + lane, job.outputs());
  const bool alive = part.alive != nullptr && part.alive[left + lane];
#pragma unroll
  for (int i = 0; i < kTileCols; i += kThreadRows) {
    if (top + row + i < job.outputs())
      job.unpack(start, top + row + i, tile[row + i][lane], scale, alive);
  }
}

unsigned blocks_for(const Part& part, int length) {
  return divide_up(part.lines * length, kPerThread * kTileThreads);
}

template <int kParts>
void pack(const Context& context, const FourierJob& job, const Part& part, float* scratch) {
  auto* packed = reinterpret_cast<Parts<kParts>*>(scratch);
  if (job.stride == 1) {
    pack_rows<<<blocks_for(part, job.inputs()), kTileThreads, 0, context.stream>>>(job, part,
                                                                                   packed);
  } else {
    const Tiles tiles({job.inputs(), part.lines}, {kTileCols, kTileCols});
    pack_columns<<<tiles.grid(1), dim3(kTileCols, kThreadRows), 0, context.stream>>>(job, part,
                                                                                     packed, tiles);
  }
  check(cudaGetLastError());
}

template <int kParts>
void unpack(const Context& context, const FourierJob& job, const Part& part, const float* scratch,
            float scale) {
  const auto* results = reinterpret_cast<const Parts<kParts>*>(scratch);
  if (job.stride == 1) {
    unpack_rows<<<blocks_for(part, job.outputs()), kTileThreads, 0, context.stream>>>(
        job, part, results, scale);
  } else {
    const Tiles tiles({job.outputs(), part.lines}, {kTileCols, kTileCols});
    unpack_columns<<<tiles.grid(1), dim3(kTileCols, kThreadRows), 0, context.stream>>>(
        job, part, results, scale, tiles);
  }
  check(cudaGetLastError());
}

}  // namespace

void launch(const Context& context, const FourierJob& job) {
  const bool complex = job.kind == FourierKind::c2c;
  const bool marked = job.source.marks != nullptr;
  const bool packs = !complex || !job.source.layout.complex || marked || job.stride > 1 ||
                     job.taper != nullptr || job.input_roll > 0;
  if (!packs && job.output_roll == 0 && job.gain == 1) {
    context.plans.transform(context, job, job.lines, job.source.values, job.target.values);
    return;
  }

  static const char* tuned = std::getenv("PART_MB");
  const std::int64_t part_bytes =
      tuned ? std::atol(tuned) << 20 : std::max(context.cache_bytes / 3, 8 << 20);
  // Powers of two, so that a few plans serve every batch.
  const auto most = static_cast<int>(std::min(
      std::bit_ceil<std::uint64_t>(job.lines),
      std::bit_floor<std::uint64_t>(std::max<std::int64_t>(1, part_bytes / 8 / job.length))));
  const Buffer<float> packed =
      context.memory.allocate<float>(std::int64_t{most} * job.packed_floats());
  const Buffer<float> results =
      complex ? packed : context.memory.allocate<float>(std::int64_t{most} * job.result_floats());
  const Buffer<bool> alive = marked ? context.memory.allocate<bool>(job.lines) : nullptr;
  if (marked) context.memory.fill(alive.get(), 0, job.lines);

  for (std::int64_t first = 0; first < job.lines; first += most) {
    const Part part{first, static_cast<int>(std::min<std::int64_t>(most, job.lines - first)),
                    marked ? alive.get() + first : nullptr};
    const bool as_stored = !packs && part.lines == most;
    if (!as_stored)
      (job.kind == FourierKind::r2c ? pack<1> : pack<2>)(context, job, part, packed.get());
    float* input = as_stored ? job.source.values + first * job.packed_floats() : packed.get();
    context.plans.transform(context, job, most, input, results.get());
    const float scale = as_stored ? job.gain : job.gain / job.headroom;
    (job.kind == FourierKind::c2r ? unpack<1> : unpack<2>)(context, job, part, results.get(),
                                                           scale);
  }
}

}  // namespace rfiscope::cuda
