// ChannelsJob on the GPU. The features that come from logs need their image's range. A small image
// is one tile, and a group of cooperating blocks shares a larger one; either is read once. Cropped
// images, and those too large for any group, are measured in a separate pass.

#include <bit>
#include <numeric>

#include "cuda/channel_tile.cuh"
#include "cuda/views.h"

namespace rfiscope::cuda {
namespace {

constexpr Shape kTileShape{64, 128};
/// The widest tile when a group of blocks shares an image.
constexpr int kWidestInGroup = 256;
/// Tiles are wider if rows do not end with a sector, since two blocks then write the one between
/// them.
constexpr int kWidestOfOddWidth = 1024;

/// How threads take a tile's samples. See TileWork.
template <int kCellRows, int kQuadStep = 1, bool kWithLevel = false>
struct Cells {
  using Work = TileWork<kCellRows, kQuadStep>;
  static constexpr int kRows = kCellRows;
  static constexpr int kStep = kQuadStep;
  static constexpr bool kFindsLevel = kWithLevel;
  // The most threads and blocks that the registers allow.
  static constexpr int kMostThreads = kRows == 1 ? 512 : 256;
  static constexpr int kBlocksAtOnce = kRows == 2 ? 3 : 2;
};
using Plain = Cells<1>;
using Spread = Cells<1, kWarp>;
using Selecting = Cells<1, 1, true>;
using Measuring = Cells<2>;
using Transposing = Cells<kQuad>;

/// Reads a tile and writes its direct features. The block must synchronise before it uses the logs.
template <class Kind>
__device__ __forceinline__ void read_tile(const ChannelTiles& tiles,
                                          const typename Kind::Work& work,
                                          GroupHistogram* histograms) {
  if constexpr (Kind::kFindsLevel) {
    __shared__ Selection selection;
    selection.histogram.clear();
    __syncthreads();
    work.read_and_find_level(selection,
                             histograms != nullptr ? histograms + work.image() * kDigits : nullptr,
                             static_cast<int>(tiles.grid.samples()));
  } else {
    work.read_and_write_direct();
  }
}

__global__ void __launch_bounds__(Measuring::kMostThreads, Measuring::kBlocksAtOnce)
    measure_tiles(const __grid_constant__ ChannelsJob job, const ChannelTiles tiles,
                  OrderedExtremes* extremes) {
  extern __shared__ Quad<float> logs[];
  __shared__ OrderedExtremes block;
  if (thread_in_block() == 0) block = {};
  const Measuring::Work work(job, tiles, blockIdx.x, true, logs->at);
  work.read([](Point, const auto&, const auto&) {});
  __syncthreads();
  work.measure(block);
  __syncthreads();
  if (thread_in_block() == 0) extremes[work.image()].merge(block);
}

/// Without `extremes`, a recipe that needs them must have whole images as its tiles.
template <class Kind>
__global__ void __launch_bounds__(Kind::kMostThreads* Kind::kBlocksAtOnce, 1)
    process_tiles(const __grid_constant__ ChannelsJob job, const ChannelTiles tiles,
                  const OrderedExtremes* extremes) {
  extern __shared__ Quad<float> logs[];
  __shared__ OrderedExtremes block;
  if (thread_in_block() == 0) block = {};
  const typename Kind::Work work(job, tiles, blockIdx.x, false, logs->at);
  read_tile<Kind>(tiles, work, nullptr);
  __syncthreads();
  if (job.recipe.needs_extremes() && extremes == nullptr) {
    work.measure(block);
    __syncthreads();
  }
  const OrderedExtremes known = extremes != nullptr ? extremes[work.image()] : block;
  work.write_logarithmic(job.scales(work.image(), known.read()));
}

/// Runs as a CooperativeLaunch. `tile_extremes` has an entry for each tile, and `histograms` one
/// for each digit of each level to find. Both must start zeroed.
template <class Kind>
__global__ void __launch_bounds__(Kind::kMostThreads, Kind::kBlocksAtOnce)
    process_in_groups(const __grid_constant__ ChannelsJob job, const ChannelTiles tiles,
                      OrderedExtremes* tile_extremes, GroupHistogram* histograms) {
  extern __shared__ Quad<float> logs[];
  __shared__ OrderedExtremes own;
  __shared__ OrderedExtremes all;
  const auto group_size = static_cast<int>(tiles.grid.samples());
#pragma unroll 1
  for (unsigned tile = blockIdx.x; tile < job.source.count * group_size; tile += gridDim.x) {
    if (thread_in_block() == 0) own = all = {};
    const typename Kind::Work work(job, tiles, tile, true, logs->at);
    read_tile<Kind>(tiles, work, histograms);
    __syncthreads();
    work.measure(own);
    __syncthreads();
    if (thread_in_block() == 0) tile_extremes[tile].publish(own);
    for (int peer = thread_in_block(); peer < group_size; peer += threads_in_block()) {
      all.merge(tile_extremes[work.image() * group_size + peer].await());
    }
    __syncthreads();
    work.write_logarithmic(job.scales(work.image(), all.read()));
    __syncthreads();
  }
}

/// Lays warps along the rows or, if cells may transpose, on 8 x 4 cells to fill sectors both ways.
template <class Kind>
dim3 block_for(Shape tile) {
  constexpr int kRows = Kind::kRows;
  const int quads = tile.cols / kQuad;
  if (Kind::kFindsLevel) {
    const unsigned across = std::min(64U, std::bit_ceil<unsigned>(quads));
    return {across, kSelectingThreads / across};
  }
  if (Kind::kStep > 1) {
    const unsigned strips = std::min(quads, Kind::kMostThreads) / kWarp;
    return {kWarp, std::min<unsigned>(tile.rows, Kind::kMostThreads / kWarp / strips), strips};
  }
  // With fewer than eight quads, a thread would spend much of its time on setup.
  const int most_threads =
      std::min(Kind::kMostThreads, round_up(divide_up(quads * tile.rows, 8), kWarp));
  const int widest = kRows == kQuad ? 8 : std::min(64, most_threads / 4);
  const int across =
      quads < 8 ? std::bit_ceil<unsigned>(quads) : round_up(even_part_size(quads, widest), 8);
  const int rows_of_whole_warps = kWarp / std::gcd(across, kWarp);
  const int down = std::min(round_up(tile.rows / kRows, rows_of_whole_warps),
                            most_threads / across / rows_of_whole_warps * rows_of_whole_warps);
  const int strips = std::min(divide_up(quads, across), most_threads / (across * down));
  return {static_cast<unsigned>(across), static_cast<unsigned>(down),
          static_cast<unsigned>(strips)};
}

template <class Kind>
void launch_tiles(const Context& context, const ChannelsJob& job, const ChannelTiles& tiles,
                  const OrderedExtremes* extremes) {
  const auto kernel = process_tiles<Kind>;
  allow_shared_memory(context, kernel);
  const std::int64_t blocks = job.crop_count * tiles.grid.samples();
  dim3 threads = block_for<Kind>(tiles.tile);
  // A block that has a multiprocessor to itself may as well fill it.
  if (blocks <= context.multiprocessors && !Kind::kFindsLevel) threads.y *= Kind::kBlocksAtOnce;
  kernel<<<blocks, threads, tiles.shared_bytes(), context.stream>>>(job, tiles, extremes);
  check(cudaGetLastError());
}

Buffer<OrderedExtremes> measure_images(const Context& context, const ChannelsJob& job) {
  auto extremes = context.memory.allocate_zeros<OrderedExtremes>(job.source.count);
  const ChannelTiles tiles(job.recipe, job.source.shape, kTileShape);
  measure_tiles<<<job.source.count * tiles.grid.samples(), block_for<Measuring>(tiles.tile),
                  tiles.shared_bytes(), context.stream>>>(job, tiles, extremes.get());
  return extremes;
}

/// The shared memory for the logs, if two blocks share a multiprocessor.
template <class Kind>
int room_for_logs(const Context& context) {
  return context.shared_bytes_of_two() - (Kind::kFindsLevel ? kSelectionBytes : 0);
}

/// Chooses the tiles of a group. Each multiprocessor holds two, and the groups take the images in
/// rounds, so the best height is the one that leaves the fewest blocks idle.
template <class Kind>
ChannelTiles group_tiles(const Context& context, const ChannelsJob& job) {
  // Waiting for a group's other blocks costs, in each round, as much as this many samples.
  constexpr int kSamplesLostPerRound = 6000;
  // Transposing cells run faster in smaller tiles.
  constexpr double kShareUsed = Kind::kRows == 1 ? 1 : 0.62;
  constexpr int kRowStep = Kind::kRows == 1 ? kQuad : kSectorFloats;
  const Shape image = job.source.shape;
  const int widest = image.cols % kSectorFloats == 0 ? kWidestInGroup : kWidestOfOddWidth;
  const int cols =
      round_up(even_part_size(image.cols, widest), std::max(kSectorFloats, kQuad * Kind::kStep));
  ChannelTiles best(job.recipe, image, {kRowStep, cols}, Kind::kStep);
  std::int64_t least_cost = INT64_MAX;
  for (int rows = kRowStep; rows < image.rows + kRowStep; rows += kRowStep) {
    const ChannelTiles tiles(job.recipe, image, {rows, cols}, Kind::kStep);
    if (tiles.shared_bytes() > kShareUsed * room_for_logs<Kind>(context)) break;
    const std::int64_t groups = 2 * context.multiprocessors / tiles.grid.samples();
    if (groups == 0) continue;
    const std::int64_t cost = divide_up<std::int64_t>(job.source.count, groups) *
                              (tiles.tile.samples() + kSamplesLostPerRound);
    if (cost < least_cost) best = tiles;
    least_cost = std::min(cost, least_cost);
  }
  return best;
}

template <class Kind>
bool launch_groups(const Context& context, const ChannelsJob& job) {
  const ChannelTiles tiles = group_tiles<Kind>(context, job);
  const CooperativeLaunch groups(context, process_in_groups<Kind>, block_for<Kind>(tiles.tile),
                                 tiles.shared_bytes(), tiles.grid.samples(), job.source.count);
  if (!groups.fits()) return false;
  const auto tile_extremes =
      context.memory.allocate_zeros<OrderedExtremes>(job.source.count * tiles.grid.samples());
  const auto histograms =
      Kind::kFindsLevel
          ? context.memory.allocate_zeros<GroupHistogram>(std::int64_t{job.source.count} * kDigits)
          : nullptr;
  groups.launch(job, tiles, tile_extremes.get(), histograms.get());
  return true;
}

template <class Kind>
bool launch_reading_once(const Context& context, const ChannelsJob& job) {
  const ChannelTiles whole(job.recipe, job.crop_shape, job.crop_shape, Kind::kStep);
  if (whole.shared_bytes() > room_for_logs<Kind>(context)) return launch_groups<Kind>(context, job);
  launch_tiles<Kind>(context, job, whole, nullptr);
  return true;
}

template <class Kind>
void launch_cells(const Context& context, const ChannelsJob& job) {
  if (job.unknown_levels != nullptr) launch(context, job.level_job());
  Buffer<OrderedExtremes> extremes;
  if (job.recipe.needs_extremes()) {
    if (job.crops == nullptr && launch_reading_once<Kind>(context, job)) return;
    extremes = measure_images(context, job);
  }
  launch_tiles<Kind>(context, job,
                     ChannelTiles(job.recipe, job.crop_shape, kTileShape, Kind::kStep),
                     extremes.get());
}

/// Whether a tile's direct features can be written before its level is known, and it is large
/// enough to occupy the threads that select.
bool can_find_level(const ChannelsJob& job) {
  using Kind = AmplitudeOp::Kind;
  const auto keeps_phase = [](const AmplitudeOp& op) {
    return op.kind != Kind::log10 && op.kind != Kind::drop_phase;
  };
  const auto can_wait = [](Feature feature) {
    return is_logarithmic(feature) || feature == Feature::phase || feature == Feature::zero;
  };
  return job.unknown_levels != nullptr && !job.level_quantile.midpoint &&
         job.level_quantile.centres == nullptr &&
         job.crop_shape.samples() >= kSelectingThreads * kQuad * 2 &&
         std::ranges::all_of(std::span(job.source.ops).first(job.source.op_count), keeps_phase) &&
         std::ranges::all_of(std::span(job.recipe.features).first(job.recipe.feature_count),
                             can_wait);
}

void launch_unturned(const Context& context, const ChannelsJob& job) {
  const int cols = job.crop_shape.cols;
  // A row of spread quads is padded to a multiple of their span, which must not waste much.
  if (cols % kQuad != 0 && 4 * cols >= 3 * round_up(cols, kQuad * kWarp)) {
    launch_cells<Spread>(context, job);
  } else if (!can_find_level(job) || !launch_reading_once<Selecting>(context, job)) {
    launch_cells<Plain>(context, job);
  }
}

void launch_transposing(const Context& context, const ChannelsJob& job) {
  if (job.view_count == 1 && job.views[0] == 0) return launch_cells<Transposing>(context, job);
  const auto masks = context.memory.allocate<MaskBits>(job.crop_count * job.crop_shape.samples());
  ChannelsJob of_values = job;
  of_values.target.masks = masks.get();
  of_values.valid = nullptr;
  launch_cells<Transposing>(context, of_values);
  write_mask_views(context, {job.crop_count, job.crop_shape}, masks.get(),
                   std::span(job.views).first(job.view_count), job.target.masks, job.valid);
}

/// A second pass is faster than transposing cells if those would write many partial sectors.
void launch_then_make_views(const Context& context, const ChannelsJob& job) {
  const Batch images =
      context.memory.allocate_batch({job.crop_shape, job.recipe.feature_count}, job.crop_count);
  ChannelsJob unturned = job;
  unturned.view_count = 1;
  unturned.views = {};
  unturned.target = Planes(images);
  unturned.valid = nullptr;
  launch_unturned(context, unturned);
  write_views(context, unturned.target, std::span(job.views).first(job.view_count), job.target);
  split_masks(context.memory, job.target, job.valid);
}

}  // namespace

void launch(const Context& context, const ChannelsJob& job) {
  const bool writes_turned = std::ranges::any_of(job.views, transposes);
  const bool whole_sectors =
      job.crop_shape.rows % kSectorFloats == 0 && job.crop_shape.cols % kSectorFloats == 0;
  if (whole_sectors && (writes_turned || job.source.turned)) {
    launch_transposing(context, job);
  } else if (writes_turned) {
    launch_then_make_views(context, job);
  } else {
    launch_unturned(context, job);
  }
}

}  // namespace rfiscope::cuda
