// A thread block's work on one tile of a ChannelsJob. It reads the tile, writes its masks and
// direct features, keeps its logs in shared memory, and makes the other features from those.

#pragma once

#include <algorithm>

#include "cuda/extremes.cuh"
#include "cuda/selection.cuh"

namespace rfiscope::cuda {

struct ChannelTiles {
  Shape image;
  Shape tile;
  Shape grid;
  unsigned direct_planes = 0;  ///< Has a bit for each plane whose feature is not made from logs.

  ChannelTiles(const ChannelRecipe& recipe, Shape image_shape, Shape most, int step = 1)
      : image(image_shape),
        tile{round_up(std::min(image.rows, most.rows), kQuad),
             round_up(std::min(image.cols, most.cols), kQuad * step)},
        grid{divide_up(image.rows, tile.rows), divide_up(image.cols, tile.cols)} {
    for (int plane = 0; plane < recipe.feature_count; ++plane)
      direct_planes |= is_logarithmic(recipe.features[plane]) ? 0 : 1U << plane;
  }

  /// A row of logs starts with a quad whose last element is the sample before the tile.
  __host__ __device__ int pitch() const { return tile.cols + kQuad; }
  /// How many elements a plane in shared memory has, and how many precede the tile's first sample.
  __host__ __device__ std::int64_t shared_elements() const {
    return std::int64_t{pitch()} * (tile.rows + 1);
  }
  __host__ __device__ int shared_start() const { return pitch() + kQuad; }
  std::int64_t shared_bytes() const { return shared_elements() * sizeof(float); }
};

/// Calls `visit(plane)` for each plane that has a bit in `planes`, in order.
template <class Visit>
__device__ __forceinline__ void for_each_plane(unsigned planes, Visit visit) {
#pragma unroll 1
  for (; planes != 0; planes &= planes - 1) visit(__ffs(planes) - 1);
}

__device__ __forceinline__ Quad<float> direct_features(Feature feature, const SampleQuad& quad,
                                                       const lanes::Polar<float>* samples,
                                                       Scaling scaling) {
  const auto make = [&](Feature which) {
    Quad<float> values;
#pragma unroll
    for (int i = 0; i < kQuad; ++i)
      values.at[i] = lanes::direct_feature(which, samples[i], scaling, quad.invalid(i));
    return values;
  };
  // The usual feature gets a body without branches.
  return feature == Feature::phase ? make(Feature::phase) : make(feature);
}

/// Returns the start of plane `index`, where each sample is one `T` (not a complex pair).
/// Planes::plane is more general, but too slow to call for every quad.
template <class T>
__device__ __forceinline__ T* plane_in(T* planes, Shape shape, int index) {
  return planes + std::int64_t{index} * (shape.rows * shape.cols);
}

/// One thread's work on a tile, in cells of `kRows` quads. A 4 x 4 cell transposes its values in
/// registers, but writes its masks only in view 0; `write_mask_views` makes the other views. With
/// spread quads, `blockDim.x` must be kWarp.
template <int kRows, int kStep = 1>
class TileWork {
 public:
  __device__ TileWork(const ChannelsJob& job, const ChannelTiles& tiles, unsigned tile,
                      bool whole_images, float* logs)
      : job_(job),
        direct_planes_(tiles.direct_planes),
        pitch_(tiles.pitch()),
        logs_(logs + tiles.shared_start()) {
    const unsigned strip = tile / tiles.grid.cols;
    const auto index = static_cast<int>(strip / tiles.grid.rows);
    corner_ = {static_cast<int>(strip % tiles.grid.rows) * tiles.tile.rows,
               static_cast<int>(tile % tiles.grid.cols) * tiles.tile.cols};
    shape_ = {min(tiles.tile.rows, tiles.image.rows - corner_.row),
              min(tiles.tile.cols, tiles.image.cols - corner_.col)};
    const ImageWindow crop = whole_images ? ImageWindow{index, {}, 0} : job.crop(index);
    image_ = crop.image;
    start_ = {crop.corner.row + corner_.row, crop.corner.col + corner_.col};
    first_output_ = index * job.view_count;
  }

  __device__ int image() const { return image_; }

  /// Computes the logs, and calls `use(cell, quads, samples)` for each cell.
  template <class Use>
  __device__ __forceinline__ void read(Use use) const {
    const ImageReader reader(job_.source, image_);
    read_cells(
        reader, use, [&](auto& samples) { reader.apply_operations(samples); },
        [&](float amplitude, bool invalid) { return log_of(amplitude, invalid); });
  }

  __device__ __forceinline__ void read_and_write_direct() const {
    read([&](Point cell, const auto& quads, const auto& samples) {
      write_direct(cell, quads, samples);
    });
  }

  /// The same for a job with `unknown_levels`, whose direct features do not depend on the
  /// amplitude. It keeps the amplitudes in place of the logs until it has selected the level among
  /// them.
  __device__ __forceinline__ void read_and_find_level(Selection& selection,
                                                      GroupHistogram* of_group,
                                                      int group_size) const {
    static_assert(kRows == 1 && kStep == 1);
    const ImageReader reader(job_.source, image_);
    // Selection leaves out whatever has the sign bit, and -0 is still a valid amplitude afterwards.
    const float zero = job_.level_quantile.skip_zeros ? -0.F : 0.F;
    read_cells(
        reader,
        [&](Point cell, const auto& quads, const auto& samples) {
          selection.histogram.tally(Quad<float>(log_quad(cell.row, cell.col)), 0, 0);
          write_direct(cell, quads, samples);
        },
        [](auto& /*samples*/) {},
        [&](float amplitude, bool invalid) {
          return invalid ? -1.F : amplitude == 0 ? zero : amplitude;
        });
    const float level =
        selection.select(job_.level_quantile, false, true, of_group, group_size, [&](auto visit) {
          for_each_cell([&](Point cell) { visit(Quad<float>(log_quad(cell.row, cell.col))); });
        });
    if (thread_in_block() == 0 && corner_.row == 0 && corner_.col == 0)
      job_.unknown_levels[image_] = level;

    const auto to_logs = [&]<int kCount>(float(&held)[kCount]) {
      lanes::Polar<float> samples[kCount];
#pragma unroll
      for (int i = 0; i < kCount; ++i) samples[i] = {fabsf(held[i]), 0, 0};
      reader.apply_operations(samples, &level);
#pragma unroll
      for (int i = 0; i < kCount; ++i) held[i] = log_of(samples[i].amplitude, held[i] < 0);
    };
    for_each_cell([&](Point cell) {
      Quad<float> held = log_quad(cell.row, cell.col);
      to_logs(held.at);
      log_quad(cell.row, cell.col) = held;
    });
    for_each_neighbour([&](Point p) {
      float held[]{logs_[p.row * pitch_ + p.col]};
      to_logs(held);
      logs_[p.row * pitch_ + p.col] = held[0];
    });
  }

  __device__ __forceinline__ void measure(OrderedExtremes& block) const {
    Extremes found;
    for_each_cell([&](Point cell) {
      from_logs(cell, [&](float here, float above, float left) {
        found.merge({here, here, lanes::gradient_squared(here, above, left)});  // NaN is ignored.
        return 0.F;
      });
    });
    for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) {
      found.merge({__shfl_xor_sync(kAllLanes, found.log_low, lanes),
                   __shfl_xor_sync(kAllLanes, found.log_high, lanes),
                   __shfl_xor_sync(kAllLanes, found.gradient_squared, lanes)});
    }
    if (thread_in_block() % kWarp != 0) return;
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

  /// A thread walks down its column of cells, so that little changes from one to the next.
  template <class Visit>
  __device__ __forceinline__ void for_each_cell(Visit visit) const {
    const Point first{static_cast<int>(threadIdx.y * kRows),
                      static_cast<int>(threadIdx.z * blockDim.x * kQuad +
                                       threadIdx.x * (kStep == 1 ? kQuad : 1))};
#pragma unroll 1
    for (int col = first.col; col < shape_.cols; col += blockDim.z * blockDim.x * kQuad) {
#pragma unroll 1
      for (int row = first.row; row < shape_.rows; row += blockDim.y * kRows) visit({row, col});
    }
  }

  __device__ Quad<float>& log_quad(int row, int col) const {
    return *reinterpret_cast<Quad<float>*>(logs_ + row * pitch_ + col);
  }

  __device__ float log_of(float amplitude, bool invalid) const {
    return lanes::log_amplitude(amplitude, job_.recipe.floor, invalid);
  }

  __device__ __forceinline__ Quad<float> load_logs(int row, int col) const {
    if constexpr (kStep == 1) return log_quad(row, col);
    const float* first = logs_ + row * pitch_ + col;
    return {{first[0], first[kStep], first[2 * kStep], first[3 * kStep]}};
  }

  /// Visits the row above the tile and the column before it.
  template <class Visit>
  __device__ __forceinline__ void for_each_neighbour(Visit visit) const {
    const int cols = round_up(shape_.cols, kQuad * kStep);
    const int count = cols + round_up(shape_.rows, kRows);
    for (int i = thread_in_block(); i < count; i += threads_in_block())
      visit(i < cols ? Point{-1, i} : Point{i - cols, -1});
  }

  /// Prefetches the cell that this thread reads next.
  __device__ __forceinline__ void prefetch_below(const ImageReader& reader, Point cell) const {
    cell.row += static_cast<int>(blockDim.y);
    // A warp's threads must ask for samples a quad apart, or they would miss most of a spread quad.
    if (kStep > 1) cell.col += (kQuad - 1) * static_cast<int>(threadIdx.x);
    if (cell.row < shape_.rows) reader.prefetch({start_.row + cell.row, start_.col + cell.col});
  }

  /// Puts `held_of(amplitude, invalid)` into shared memory, for the tile and its neighbours.
  template <class Use, class Transform, class HeldOf>
  __device__ __forceinline__ void read_cells(const ImageReader& reader, Use use,
                                             Transform transform, HeldOf held_of) const {
    for_each_cell([&](Point cell) {
      SampleQuad quads[kRows];
      reader.load<kStep>({start_.row + cell.row, start_.col + cell.col}, quads);
      if constexpr (kRows == 1) prefetch_below(reader, cell);
      float re[kRows * kQuad];
      float im[kRows * kQuad];
#pragma unroll
      for (int i = 0; i < kRows * kQuad; ++i) {
        re[i] = quads[i / kQuad].re[i % kQuad];
        im[i] = quads[i / kQuad].im[i % kQuad];
      }
      lanes::Polar<float> samples[kRows * kQuad];
      reader.to_polar(re, im, samples);
      transform(samples);

      const auto held = cell_of<float>([&](int row, int i) {
        return held_of(samples[row * kQuad + i].amplitude, quads[row].invalid(i));
      });
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        if constexpr (kStep == 1) {
          log_quad(cell.row + row, cell.col) = held.rows[row];
        } else {
          store<float, kStep>(logs_ + (cell.row + row) * pitch_ + cell.col, held.rows[row],
                              INT_MAX);
        }
      }
      use(cell, quads, samples);
    });
    for_each_neighbour([&](Point p) {
      const Sample sample = reader.fetch({start_.row + p.row, start_.col + p.col});
      lanes::Polar<float> z[1];
      reader.to_polar({sample.re}, {sample.im}, z);
      transform(z);
      logs_[p.row * pitch_ + p.col] = held_of(z[0].amplitude, (sample.mask_bits & kInvalid) != 0);
    });
  }

  /// Returns a cell filled with `make(here, above, left)` of each sample's logs.
  template <class Make>
  __device__ __forceinline__ Cell<float> from_logs(Point cell, Make make) const {
    Quad<float> logs[kRows + 1];
#pragma unroll
    for (int row = 0; row <= kRows; ++row) logs[row] = load_logs(cell.row + row - 1, cell.col);
    return cell_of<float>([&](int row, int i) {
      const float left = kStep == 1 && i > 0
                             ? logs[row + 1].at[i - 1]
                             : logs_[(cell.row + row) * pitch_ + cell.col + i * kStep - 1];
      return make(logs[row + 1].at[i], logs[row].at[i], left);
    });
  }

  template <Feature kFeature>
  __device__ __forceinline__ void write_from_logs(int plane, const UnitScales& scales) const {
    const Scaling scaling = job_.standardization.planes[plane];
    for_each_cell([&](Point cell) {
      const auto values = from_logs(cell, [&](float here, float above, float left) {
        return lanes::logarithmic_feature(kFeature, here, above, left, scales, scaling);
      });
      write_views(cell, values, job_.target.values, job_.recipe.feature_count, plane);
    });
  }

  __device__ __forceinline__ void write_direct(
      Point cell, const SampleQuad (&quads)[kRows],
      const lanes::Polar<float> (&samples)[kRows * kQuad]) const {
    const auto write_bytes = [&](std::uint8_t* target, auto from_masks) {
      Cell<std::uint8_t> bytes;
#pragma unroll
      for (int row = 0; row < kRows; ++row)
        bytes.rows[row] = __builtin_bit_cast(Quad<std::uint8_t>, from_masks(quads[row].masks));
      if constexpr (kRows == kQuad) {
        write_cell({corner_.row + cell.row, corner_.col + cell.col}, bytes, job_.crop_shape, 0,
                   plane_in(target, job_.crop_shape, first_output_ / job_.view_count));
      } else {
        write_views(cell, bytes, target, 1, 0);
      }
    };
    const bool apart = job_.valid != nullptr;
    write_bytes(job_.target.masks,
                [&](std::uint32_t masks) { return apart ? labels_in(masks) : masks; });
    if (apart) write_bytes(job_.valid, [](std::uint32_t masks) { return validities_in(masks); });
    for_each_plane(direct_planes_, [&](int plane) {
      const Feature feature = job_.recipe.features[plane];
      Cell<float> values;
#pragma unroll
      for (int row = 0; row < kRows; ++row)
        values.rows[row] = direct_features(feature, quads[row], samples + row * kQuad,
                                           job_.standardization.planes[plane]);
      write_views(cell, values, job_.target.values, job_.recipe.feature_count, plane);
    });
  }

  /// Writes a cell to one plane of each view. Each image in `results` has `planes` planes.
  template <class T>
  __device__ __forceinline__ void write_views(Point cell, const Cell<T>& values, T* results,
                                              int planes, int plane) const {
    const Shape crop = job_.crop_shape;
    const auto target_of = [&](int i) {
      return plane_in(results, crop, (first_output_ + i) * planes + plane);
    };
    const Point p{corner_.row + cell.row, corner_.col + cell.col};
    // There are two loops over the views for speed. Transposing cells run faster if a pointer steps
    // from one view's plane to the next; the others, if each plane's address is computed afresh.
    if constexpr (kRows == kQuad) {
      T* target = target_of(0);
#pragma unroll 1
      for (int i = 0; i < job_.view_count; ++i, target = plane_in(target, crop, planes)) {
        const int view = job_.views[i];
        if (transposes(view)) {
          const auto turned =
              cell_of<T>([&](int row, int col) { return values.rows[col].at[row]; });
          write_cell({p.col, p.row}, turned, crop.transposed(), view, target);
        } else {
          write_cell(p, values, crop, view, target);
        }
      }
    } else if (job_.view_count == 1 && job_.views[0] == 0) {
      write_cell(p, values, crop, 0, target_of(0));  // The usual case skips the loop.
    } else {
#pragma unroll 1
      for (int i = 0; i < job_.view_count; ++i) {
        const int view = job_.views[i];
        write_cell(p, values, crop, view, target_of(i));
      }
    }
  }

  template <class T>
  __device__ __forceinline__ static void write_cell(Point p, const Cell<T>& values, Shape shape,
                                                    int view, T* target) {
    const bool reversed = (view & kReversesRows) != 0;
    target += (reversed ? shape.rows - 1 - p.row : p.row) * shape.cols + p.col;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      if (row == 0 || p.row + row < shape.rows)
        store<T, kStep>(target, values.rows[row], shape.cols - p.col);
      target += reversed ? -shape.cols : shape.cols;
    }
  }

  const ChannelsJob& job_;
  unsigned direct_planes_;
  int pitch_;
  float* logs_;       ///< Points to the tile's first sample.
  int first_output_;  ///< The index of the crop's first view among the results.
  int image_;         ///< The index of the source image.
  Point corner_;      ///< The tile's position in the crop.
  Point start_;       ///< The tile's position in the source image.
  Shape shape_;
};

}  // namespace rfiscope::cuda
