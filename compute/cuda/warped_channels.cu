// WarpedChannelsJob on the GPU. A thread block keeps a crop's logs, direct features and masks in
// shared memory, and each sample of the warped crop picks from them.

#include <bit>

#include "cuda/channel_tile.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kMostThreads = 1024;

/// A crop in shared memory. All its planes have the layout of the logs.
struct HeldCrop {
  /// An unused element, which stands for what lies beyond a constant boundary.
  static constexpr int kBeyond = -2;

  float* logs;  ///< Points to the first sample. The direct features follow, `elements` apart.
  MaskBits* masks;
  int pitch;
  int elements;
  unsigned direct_planes;

  __device__ HeldCrop(float* memory, const ChannelTiles& tiles)
      : logs(memory + tiles.shared_start()),
        pitch(tiles.pitch()),
        elements(static_cast<int>(tiles.shared_elements())),
        direct_planes(tiles.direct_planes) {
    const int planes = 1 + __popc(direct_planes);
    masks = reinterpret_cast<MaskBits*>(memory + planes * elements) + tiles.shared_start();
    if (thread_in_block() != 0) return;
    logs[kBeyond] = NAN;
    masks[kBeyond] = kInvalid;
    for (int plane = 1; plane < planes; ++plane) logs[plane * elements + kBeyond] = 0;
  }

  __device__ __forceinline__ void keep_direct(const ChannelsJob& job, Point cell,
                                              const SampleQuad& quad,
                                              const lanes::Polar<float> (&samples)[kQuad]) const {
    const int at = cell.row * pitch + cell.col;
    *reinterpret_cast<std::uint32_t*>(masks + at) = quad.masks;
    float* target = logs + at;
    for_each_plane(direct_planes, [&](int plane) {
      const Feature feature = job.recipe.features[plane];
      *reinterpret_cast<Quad<float>*>(target += elements) =
          direct_features(feature, quad, samples, job.standardization.planes[plane]);
    });
  }
};

template <class T, class Make>
__device__ __forceinline__ void store_picked(T* target, const int (&picks)[kQuad], int room,
                                             Make make) {
  store<T, kWarp>(target, {{make(picks[0]), make(picks[1]), make(picks[2]), make(picks[3])}}, room);
}

/// Writes spread quads, so that a warp's picks lie close together and in different banks.
__device__ __forceinline__ void write_warped(const WarpedChannelsJob& both, const HeldCrop& held,
                                             const UnitScales& scales, const Warp& warp, int index,
                                             Point p) {
  const ChannelsJob& job = both.channels;
  const Shape shape = job.target.layout.shape;
  const int room = shape.cols - p.col;
  int picks[kQuad];
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    const Point from = both.warp.nearest_input(warp, {p.row, p.col + i * kWarp});
    picks[i] = (from.row | from.col) < 0 ? HeldCrop::kBeyond : from.row * held.pitch + from.col;
  }

  const int at = p.row * shape.cols + p.col;
  MaskBits* masks = plane_in(job.target.masks, shape, index) + at;
  if (job.valid == nullptr) {
    store_picked(masks, picks, room, [&](int pick) { return held.masks[pick]; });
  } else {
    store_picked(masks, picks, room, [&](int pick) { return label_of(held.masks[pick]); });
    store_picked(plane_in(job.valid, shape, index) + at, picks, room,
                 [&](int pick) { return validity_of(held.masks[pick]); });
  }
  const float* direct = held.logs;
  float* target = plane_in(job.target.values, shape, index * job.recipe.feature_count) + at;
#pragma unroll 1
  for (int plane = 0; plane < job.recipe.feature_count;
       ++plane, target += shape.rows * shape.cols) {
    const auto write_from_logs = [&](Feature feature) {
      store_picked(target, picks, room, [&](int pick) {
        const float* here = held.logs + pick;
        return lanes::logarithmic_feature(feature, here[0], here[-held.pitch], here[-1], scales,
                                          job.standardization.planes[plane]);
      });
    };
    if (job.recipe.features[plane] == Feature::gradient) {
      write_from_logs(Feature::gradient);
    } else if (job.recipe.features[plane] == Feature::log_amplitude) {
      write_from_logs(Feature::log_amplitude);
    } else {
      direct += held.elements;
      store_picked(target, picks, room, [&](int pick) { return direct[pick]; });
    }
  }
}

__global__ void __launch_bounds__(kMostThreads, 1)
    warp_channels(const __grid_constant__ WarpedChannelsJob both, const ChannelTiles tiles) {
  extern __shared__ Quad<float> memory[];
  const ChannelsJob& job = both.channels;
  const auto index = static_cast<int>(blockIdx.x);
  const HeldCrop held(memory->at, tiles);
  const TileWork<1> work(job, tiles, index, false, memory->at);
  work.read([&](Point cell, const auto& quads, const auto& samples) {
    held.keep_direct(job, cell, quads[0], samples);
  });
  __syncthreads();

  const UnitScales scales = job.scales(work.image(), {});
  const Shape shape = job.target.layout.shape;
  const Warp warp = both.warp.warps[index];
#pragma unroll 1
  for (int col = threadIdx.x; col < shape.cols; col += kQuad * kWarp) {
#pragma unroll 1
    for (int row = threadIdx.y; row < shape.rows; row += blockDim.y)
      write_warped(both, held, scales, warp, index, {row, col});
  }
}

}  // namespace

void launch(const Context& context, const WarpedChannelsJob& both) {
  const ChannelsJob& job = both.channels;
  const ChannelTiles whole(job.recipe, job.crop_shape, job.crop_shape);
  const int direct_planes = std::popcount(whole.direct_planes);
  const std::int64_t bytes = (1 + direct_planes) * whole.shared_bytes() + whole.shared_elements();
  if (job.recipe.needs_extremes() || bytes > allow_shared_memory(context, warp_channels)) {
    both.run_in_two_steps(context.memory);
    return;
  }
  const dim3 threads(kWarp, std::min(kMostThreads / kWarp, whole.tile.rows / kQuad));
  warp_channels<<<job.crop_count, threads, bytes, context.stream>>>(both, whole);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
