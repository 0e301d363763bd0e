// A tile is transposed in shared memory, so that both reads and writes are coalesced. Writing part
// of a sector is slow, so tiles overlap, and each row of a view is cut where a sector begins.

#include <algorithm>

#include "cuda/tiles.cuh"
#include "cuda/views.h"

namespace rfiscope::cuda {
namespace {

constexpr int kSide = 2 * kTileCols;
constexpr int kStep = kSide - kSectorFloats;
constexpr int kRowsAtOnce = kTileThreads / kSide;

struct Views {
  decltype(ChannelsJob::views) all;
  int count;

  explicit Views(std::span<const int> views) : all{}, count(static_cast<int>(views.size())) {
    std::ranges::copy(views, all.begin());
  }
};

/// A tile in shared memory. Each thread reads one column of it, and writes one column of a view.
template <class T>
struct Tile {
  static constexpr int kPitch = kSide + 4 / sizeof(T);  // An odd number of banks.
  T samples[kSide * kPitch];

  __device__ static int first_row() { return threadIdx.x / kSide; }
  __device__ static int own_col() { return threadIdx.x % kSide; }

  __device__ __forceinline__ void read(const T* image, Shape shape, Point corner) {
    if (corner.col + own_col() >= shape.cols) return;
    image += shape.offset({corner.row + first_row(), corner.col + own_col()});
    const int rows = shape.rows - corner.row - first_row();
#pragma unroll
    for (int row = 0; row < kSide; row += kRowsAtOnce) {
      if (row < rows)
        samples[(first_row() + row) * kPitch + own_col()] = __ldg(image + row * shape.cols);
    }
  }

  __device__ __forceinline__ void write(int view, T* image, Shape shape, Point corner) const {
    Point steps{kPitch, 1};
    if (transposes(view)) {
      shape = shape.transposed();
      corner = {corner.col, corner.row};
      steps = {1, kPitch};
    }
    const bool reversed = (view & kReversesRows) != 0;
    const int top = corner.row + first_row();
    image += shape.offset({reversed ? shape.rows - 1 - top : top, corner.col});
    const int down = kRowsAtOnce * (reversed ? -shape.cols : shape.cols);
    // Spare threads take what lies before the first sector, which only the first tile writes.
    const int owned = own_col() < kStep ? kSide : corner.col == 0 ? kSectorFloats : 0;
    const int cols = min(owned, shape.cols - corner.col);
    const int rows = min(kStep, shape.rows - corner.row);
#pragma unroll 2
    for (int row = first_row(); row < rows; row += kRowsAtOnce, image += down) {
      const unsigned to_sector =
          -(reinterpret_cast<std::uintptr_t>(image) / sizeof(T)) % kSectorFloats;
      const int col = (own_col() + to_sector) % kSide;
      if (col < cols) image[col] = samples[row * steps.row + col * steps.col];
    }
  }
};

template <class T>
__global__ void __launch_bounds__(kTileThreads)
    turn_tiles(const T* source, Shape shape, const Tiles tiles, const __grid_constant__ Views views,
               T* target) {
  __shared__ Tile<T> tile;
  const auto start_of = [&](std::int64_t image) {
    return (image * gridDim.y + tiles.plane()) * shape.samples();
  };
  const Point corner = tiles.corner();
  tile.read(source + start_of(tiles.image()), shape, corner);
  __syncthreads();
  for (int i = 0; i < views.count; ++i)
    tile.write(views.all[i], target + start_of(tiles.image() * views.count + i), shape, corner);
}

/// Masks move eight at a time, and each thread transposes a square of that side.
constexpr int kOctet = 8;
constexpr int kOctetsAcross = 16;
constexpr int kMaskTileSide = kOctet * kOctetsAcross;

__global__ void __launch_bounds__(kOctetsAcross* kOctetsAcross)
    turn_mask_tiles(const MaskBits* source, Shape shape, const Tiles tiles,
                    const __grid_constant__ Views views, MaskBits* target, std::uint8_t* valid) {
  __shared__ std::uint64_t held[2][kMaskTileSide][kOctetsAcross + 1];  // Plain, and transposed.
  const Point corner = tiles.corner();
  const Point own{static_cast<int>(threadIdx.y), static_cast<int>(threadIdx.x)};
  const Point first{corner.row + own.row * kOctet, corner.col + own.col * kOctet};
  if (shape.contains(first)) {
    source += tiles.image() * shape.samples() + shape.offset(first);
    std::uint64_t turned[kOctet]{};
#pragma unroll
    for (int row = 0; row < kOctet; ++row) {
      const std::uint64_t octet =
          *reinterpret_cast<const std::uint64_t*>(source + row * shape.cols);
      held[0][own.row * kOctet + row][own.col] = octet;
#pragma unroll
      for (int col = 0; col < kOctet; ++col) turned[col] |= (octet >> 8 * col & 0xFF) << 8 * row;
    }
#pragma unroll
    for (int col = 0; col < kOctet; ++col) held[1][own.col * kOctet + col][own.row] = turned[col];
  }
  __syncthreads();
  for (int i = 0; i < views.count; ++i) {
    const int view = views.all[i];
    const Shape whole = viewed(shape, view);
    const Point start = transposes(view) ? Point{corner.col, corner.row} : corner;
    for (int row = own.row; row < kMaskTileSide; row += kOctetsAcross) {
      Point p{start.row + row, start.col + own.col * kOctet};
      if (!whole.contains(p)) break;
      if ((view & kReversesRows) != 0) p.row = whole.rows - 1 - p.row;
      const std::int64_t at =
          (std::int64_t{tiles.image()} * views.count + i) * whole.samples() + whole.offset(p);
      const std::uint64_t octet = held[transposes(view)][row][own.col];
      *reinterpret_cast<std::uint64_t*>(target + at) = valid != nullptr ? labels_in(octet) : octet;
      if (valid != nullptr) *reinterpret_cast<std::uint64_t*>(valid + at) = validities_in(octet);
    }
  }
}

}  // namespace

void write_mask_views(const Context& context, const Grid& grid, const MaskBits* masks,
                      std::span<const int> views, MaskBits* target, std::uint8_t* valid) {
  const Tiles tiles(grid.shape, {kMaskTileSide, kMaskTileSide});
  turn_mask_tiles<<<tiles.grid(grid.images), dim3(kOctetsAcross, kOctetsAcross), 0,
                    context.stream>>>(masks, grid.shape, tiles, Views(views), target, valid);
  check(cudaGetLastError());
}

void write_views(const Context& context, const Planes& source, std::span<const int> views,
                 const Planes& target) {
  const Views listed(views);
  const Shape shape = source.layout.shape;
  const Tiles tiles(shape, {kStep, kStep});
  turn_tiles<<<tiles.grid(source.count, source.layout.planes), kTileThreads, 0, context.stream>>>(
      source.values, shape, tiles, listed, target.values);
  turn_tiles<<<tiles.grid(source.count), kTileThreads, 0, context.stream>>>(
      source.masks, shape, tiles, listed, target.masks);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
