// A block takes a tile. It writes the marks and direct features as it reads, keeps the logs in
// shared memory, and makes the other features from those once their range is known. An image that
// fits is one tile and is read once; a larger one that needs its extremes is measured first.

#include <algorithm>
#include <cstdlib>

#include "cuda/jobs.h"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {
namespace {

enum class Pass : std::uint8_t { measure, write, measure_and_write };

/// Extremes as integers that all grow, and start from zero bytes, for atomicMax.
struct OrderedExtremes {
  std::uint32_t low;
  std::uint32_t high;
  std::uint32_t gradient;

  __device__ static std::uint32_t order(float value) {
    const std::uint32_t bits = __float_as_uint(value);
    return bits >> 31 ? ~bits : bits | 0x80000000;
  }
  __device__ static float value(std::uint32_t ordered) {
    return __uint_as_float(ordered >> 31 ? ordered & 0x7FFFFFFF : ~ordered);
  }

  __device__ void merge(const OrderedExtremes& other) {
    atomicMax(&low, other.low);
    atomicMax(&high, other.high);
    atomicMax(&gradient, other.gradient);
  }
  __device__ Extremes read() const { return {-value(low), value(high), value(gradient)}; }
};

/// How images divide into tiles, and tiles into cells of `rows` quads, one above the other.
struct Tiles {
  Shape image;
  Shape tile;
  Shape grid;

  Tiles(Shape image_shape, Shape most)
      : image(image_shape),
        tile{round_up(std::min(image.rows, most.rows), kQuad),
             round_up(std::min(image.cols, most.cols), kQuad)},
        grid{divide_up(image.rows, tile.rows), divide_up(image.cols, tile.cols)} {}

  /// A row of logs starts with a quad whose last element is the sample before the tile.
  __host__ __device__ int pitch() const { return tile.cols + kQuad; }
  std::int64_t shared_bytes() const { return std::int64_t{pitch()} * (tile.rows + 1) * 4; }
};

/// A thread's cell is one quad, or four rows of quads, which it can transpose in registers.
template <int kRows>
class TileWork {
 public:
  __device__ TileWork(const ChannelsJob& job, const Tiles& tiles, bool whole_images, float* logs)
      : job_(job), pitch_(tiles.pitch()), logs_(logs + pitch_ + kQuad) {
    const int per_image = tiles.grid.rows * tiles.grid.cols;
    const int tile = static_cast<int>(blockIdx.x) % per_image;
    index_ = static_cast<int>(blockIdx.x) / per_image;
    corner_ = {tile / tiles.grid.cols * tiles.tile.rows, tile % tiles.grid.cols * tiles.tile.cols};
    shape_ = {min(tiles.tile.rows, tiles.image.rows - corner_.row),
              min(tiles.tile.cols, tiles.image.cols - corner_.col)};
    const Window crop = whole_images ? Window{index_, {}, 0} : job.crop(index_);
    image_ = crop.image;
    start_ = {crop.corner.row + corner_.row, crop.corner.col + corner_.col};
  }

  __device__ int image() const { return image_; }

  template <bool kWrites>
  __device__ __forceinline__ void read() const {
    const ImageReader reader(job_.source, image_);
    for_each_cell([&](Point cell) {
      SampleQuad quads[kRows];
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        quads[row] = reader.load({start_.row + cell.row + row, start_.col + cell.col});
      }
      lanes::Polar<float> samples[kRows * kQuad];
#pragma unroll
      for (int i = 0; i < kRows * kQuad; ++i) {
        samples[i] = reader.polar(quads[i / kQuad].re[i % kQuad], quads[i / kQuad].im[i % kQuad]);
      }
      reader.transform(samples);

      const auto logs = cell_of<float>([&](int row, int i) {
        return lanes::log_amplitude(samples[row * kQuad + i].amplitude, job_.recipe.floor,
                                    quads[row].invalid(i));
      });
#pragma unroll
      for (int row = 0; row < kRows; ++row) log_quad(cell.row + row, cell.col) = logs.rows[row];
      if (kWrites) write_direct(cell, quads, samples);
    });
    read_neighbours(reader);
  }

  __device__ __forceinline__ void measure(OrderedExtremes& block) const {
    Extremes found;
    for_each_cell([&](Point cell) {
      from_logs(cell, [&](float here, float above, float left) {
        found.merge({here, here, lanes::gradient_squared(here, above, left)});  // NaN is ignored.
        return 0.F;
      });
    });
    for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) {
      found.merge({__shfl_xor_sync(kAllLanes, found.log_low, lanes),
                   __shfl_xor_sync(kAllLanes, found.log_high, lanes),
                   __shfl_xor_sync(kAllLanes, found.gradient_squared, lanes)});
    }
    if (threadIdx.x % warpSize != 0) return;
    block.merge({OrderedExtremes::order(-found.log_low), OrderedExtremes::order(found.log_high),
                 OrderedExtremes::order(found.gradient_squared)});
  }

  __device__ __forceinline__ void write_logarithmic(const UnitScales& scales) const {
#pragma unroll 1
    for (int plane = 0; plane < job_.recipe.feature_count; ++plane) {
      const Feature feature = job_.recipe.features[plane];
      if (feature == Feature::gradient) write_from_logs<Feature::gradient>(plane, scales);
      if (feature == Feature::log_amplitude) write_from_logs<Feature::log_amplitude>(plane, scales);
    }
  }

 private:
  template <class T>
  struct Cell {
    Quad<T> rows[kRows];
  };

  template <class T, class Make>
  __device__ __forceinline__ static Cell<T> cell_of(Make make) {
    Cell<T> cell;
#pragma unroll
    for (int i = 0; i < kRows * kQuad; ++i) {
      cell.rows[i / kQuad].at[i % kQuad] = make(i / kQuad, i % kQuad);
    }
    return cell;
  }

  /// A warp takes 32 x 4 quads where it may transpose them, so that it fills sectors both ways.
  template <class Visit>
  __device__ __forceinline__ void for_each_cell(Visit visit) const {
    const int lane = static_cast<int>(threadIdx.x) % warpSize;
    const int warps = static_cast<int>(blockDim.x) / warpSize;
    const int narrow = shape_.cols <= 16 ? 2 : shape_.cols <= 32 ? 3 : shape_.cols <= 64 ? 4 : 5;
    const int lane_bits = kRows == 1 ? narrow : min(narrow, 3);
    const Shape span{(warpSize >> lane_bits) * kRows, kQuad << lane_bits};
    const Point own{(lane >> lane_bits) * kRows, (lane & ((1 << lane_bits) - 1)) * kQuad};
    const int width = round_up(shape_.cols, span.cols);
    const int across = width / span.cols;
    const Point step{warps / across * span.rows, warps % across * span.cols};
    const int warp = static_cast<int>(threadIdx.x) / warpSize;
    Point cell{warp / across * span.rows + own.row, warp % across * span.cols + own.col};
#pragma unroll 1
    while (cell.row < shape_.rows) {
      if (cell.col < shape_.cols) visit(cell);
      cell = {cell.row + step.row, cell.col + step.col};
      if (cell.col >= width) cell = {cell.row + span.rows, cell.col - width};
    }
  }

  __device__ Quad<float>& log_quad(int row, int col) const {
    return *reinterpret_cast<Quad<float>*>(logs_ + row * pitch_ + col);
  }

  /// The logs of the row above the tile and of the column before it.
  __device__ __forceinline__ void read_neighbours(const ImageReader& reader) const {
    const int cols = round_up(shape_.cols, kQuad);
    for (int i = threadIdx.x; i < cols + round_up(shape_.rows, kRows); i += blockDim.x) {
      const Point p = i < cols ? Point{-1, i} : Point{i - cols, -1};
      const Sample sample = reader.fetch({start_.row + p.row, start_.col + p.col});
      lanes::Polar<float> z[] = {reader.polar(sample.re, sample.im)};
      reader.transform(z);
      logs_[p.row * pitch_ + p.col] =
          lanes::log_amplitude(z[0].amplitude, job_.recipe.floor, (sample.mark & kInvalid) != 0);
    }
  }

  /// The cell of `make(here, above, left)`.
  template <class Make>
  __device__ __forceinline__ Cell<float> from_logs(Point cell, Make make) const {
    Quad<float> logs[kRows + 1];
#pragma unroll
    for (int row = 0; row <= kRows; ++row) logs[row] = log_quad(cell.row + row - 1, cell.col);
    return cell_of<float>([&](int row, int i) {
      const float left =
          i > 0 ? logs[row + 1].at[i - 1] : logs_[(cell.row + row) * pitch_ + cell.col - 1];
      return make(logs[row + 1].at[i], logs[row].at[i], left);
    });
  }

  template <Feature kFeature>
  __device__ __forceinline__ void write_from_logs(int plane, const UnitScales& scales) const {
    const Scaling scaling = job_.standardization.planes[plane];
    float* target = job_.target.plane(index_ * job_.view_count, plane);
    for_each_cell([&](Point cell) {
      const auto values = from_logs(cell, [&](float here, float above, float left) {
        return lanes::logarithmic_feature(kFeature, here, above, left, scales, scaling);
      });
      write_views(cell, values, target, job_.target.layout.floats());
    });
  }

  __device__ __forceinline__ void write_direct(
      Point cell, const SampleQuad (&quads)[kRows],
      const lanes::Polar<float> (&samples)[kRows * kQuad]) const {
    const int first_view = index_ * job_.view_count;
    write_views(cell, cell_of<Mark>([&](int row, int i) { return quads[row].mark(i); }),
                job_.target.marks_of(first_view), job_.crop_shape.samples());
#pragma unroll 1
    for (int plane = 0; plane < job_.recipe.feature_count; ++plane) {
      const Feature feature = job_.recipe.features[plane];
      if (is_logarithmic(feature)) continue;
      const Scaling scaling = job_.standardization.planes[plane];
      const auto make = [&](Feature which) {
        return cell_of<float>([&](int row, int i) {
          return lanes::direct_feature(which, samples[row * kQuad + i], scaling,
                                       quads[row].invalid(i));
        });
      };
      // The usual feature gets a body without branches.
      write_views(cell, feature == Feature::phase ? make(Feature::phase) : make(feature),
                  job_.target.plane(first_view, plane), job_.target.layout.floats());
    }
  }

  template <class T>
  __device__ __forceinline__ void write_views(Point cell, const Cell<T>& values, T* target,
                                              std::int64_t view_stride) const {
    const Shape crop = job_.crop_shape;
    const Point p{corner_.row + cell.row, corner_.col + cell.col};
#pragma unroll 1
    for (int i = 0; i < job_.view_count; ++i, target += view_stride) {
      const int view = job_.views[i];
      if constexpr (kRows == kQuad) {
        if (transposes(view)) {
          const auto turned =
              cell_of<T>([&](int row, int col) { return values.rows[col].at[row]; });
          write_cell({p.col, p.row}, turned, crop.transposed(), view, target);
          continue;
        }
      }
      write_cell(p, values, crop, view, target);
    }
  }

  template <class T>
  __device__ __forceinline__ static void write_cell(Point p, const Cell<T>& values, Shape shape,
                                                    int view, T* target) {
    const bool reversed = (view & kReversesRows) != 0;
    target += (reversed ? shape.rows - 1 - p.row : p.row) * shape.cols + p.col;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      if (row == 0 || p.row + row < shape.rows) store(target, values.rows[row], shape.cols - p.col);
      target += reversed ? -shape.cols : shape.cols;
    }
  }

  const ChannelsJob& job_;
  int pitch_;
  float* logs_;   ///< At the tile's first sample.
  int index_;     ///< Of the crop.
  int image_;     ///< Of the source.
  Point corner_;  ///< In the crop.
  Point start_;   ///< In the source's image.
  Shape shape_;
};

template <int kRows>
constexpr int kThreads = kRows == 1 ? 512 : 256;

template <int kRows, bool kWrites>
__global__ void __launch_bounds__(kThreads<kRows>, 2)
    process_tiles(const __grid_constant__ ChannelsJob job, const Tiles tiles, Pass pass,
                  OrderedExtremes* extremes) {
  extern __shared__ Quad<float> logs[];
  __shared__ OrderedExtremes block;
  if (threadIdx.x == 0) block = {};
  const TileWork<kRows> work(job, tiles, !kWrites, logs->at);
  work.template read<kWrites>();
  __syncthreads();

  if (pass != Pass::write) {
    work.measure(block);
    __syncthreads();
  }
  if constexpr (kWrites) {
    const OrderedExtremes known = extremes != nullptr ? extremes[work.image()] : block;
    work.write_logarithmic(job.scales(work.image(), known.read()));
  } else if (threadIdx.x == 0) {
    extremes[work.image()].merge(block);
  }
}

int tuning(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : fallback;
}

template <int kRows, bool kWrites>
void launch_tiles(const Context& context, const ChannelsJob& job, const Tiles& tiles, Pass pass,
                  OrderedExtremes* extremes) {
  const auto kernel = process_tiles<kRows, kWrites>;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             context.shared_bytes - 1024));
  const int images = kWrites ? job.crop_count : job.source.count;
  const auto cells = static_cast<int>(tiles.tile.samples() / (kRows * kQuad));
  const int threads =
      std::clamp(round_up(cells / 2, 32), 32, std::min(kThreads<kRows>, tuning("T_THREADS", 1024)));
  kernel<<<images * tiles.grid.samples(), threads, tiles.shared_bytes(), context.stream>>>(
      job, tiles, pass, extremes);
  check(cudaGetLastError());
}

}  // namespace

void launch(const Context& context, const ChannelsJob& job) {
  const Shape kTileShape{tuning("T_ROWS", 64), tuning("T_COLS", 128)};
  const Tiles whole(job.crop_shape, job.crop_shape);
  const bool measures = job.recipe.needs_extremes();
  const bool in_block =
      measures && job.crops == nullptr && whole.shared_bytes() <= context.shared_bytes - 1024;

  Buffer<OrderedExtremes> extremes;
  if (measures && !in_block) {
    extremes = context.memory.allocate<OrderedExtremes>(job.source.count);
    context.memory.fill(extremes.get(), 0, job.source.count * sizeof(OrderedExtremes));
    launch_tiles<1, false>(context, job, Tiles(job.source.shape, kTileShape), Pass::measure,
                           extremes.get());
  }

  const Tiles tiles = in_block ? whole : Tiles(job.crop_shape, kTileShape);
  const Pass pass = in_block ? Pass::measure_and_write : Pass::write;
  if (std::any_of(job.views.begin(), job.views.end(), transposes) || tuning("T_CELL", 1) == 4) {
    launch_tiles<kQuad, true>(context, job, tiles, pass, extremes.get());
  } else {
    launch_tiles<1, true>(context, job, tiles, pass, extremes.get());
  }
}

}  // namespace rfiscope::cuda
