// ChannelsJob on the CPU, one cache-sized tile at a time.

#include <algorithm>
#include <mutex>
#include <optional>

#include "cpu/jobs.h"
#include "cpu/strip.h"

namespace rfiscope::cpu {
namespace {

// With 16 rows, the transposed view of a strip fills whole cache lines.
constexpr int kStripRows = 16;
// An image this small is one tile: its logs stay in cache while its extremes are found.
constexpr std::int64_t kWholeImageSamples = 256 * 256;
constexpr Shape kTileShape{64, 512};

/// Writes `strip` of an image of `shape`, whose rows lie `pitch` apart, into a view of it.
template <class T>
void write_view(const T* rows, std::int64_t pitch, const Tile& strip, Shape shape, int view,
                T* target) {
  const Shape turned = viewed(shape, view);
  const bool reversed = (view & kReversesRows) != 0;
  const auto line = [&](int row, int col) {
    return target + turned.offset({reversed ? turned.rows - 1 - row : row, col});
  };
  if (!transposes(view)) {
    for (int row = 0; row < strip.shape.rows; ++row) {
      std::copy_n(rows + row * pitch, strip.shape.cols,
                  line(strip.corner.row + row, strip.corner.col));
    }
    return;
  }
  const int height = strip.shape.rows;
  for (int col = 0; col < strip.shape.cols; ++col) {
    T* __restrict out = line(strip.corner.col + col, strip.corner.row);
    const T* column = rows + col;
    if (height == kStripRows) {
#pragma GCC unroll 16
      for (int row = 0; row < kStripRows; ++row) out[row] = column[row * pitch];
    } else {
      for (int row = 0; row < height; ++row) out[row] = column[row * pitch];
    }
  }
}

/// One thread's scratch space, and the three passes that it makes over a tile of a crop.
class TileWorker {
 public:
  TileWorker(const RowKernels& kernels, const ChannelsJob& job, Shape largest_tile)
      : kernels_(kernels),
        job_(job),
        strip_(job.source),
        pitch_(round_up(largest_tile.cols, kRowPadding) + kRowPadding),
        logs_((largest_tile.rows + 1) * pitch_),
        features_(pitch_ * kStripRows * job.recipe.feature_count) {}

  /// Computes the tile's logs. Given the crop's index, also writes its masks and direct features.
  void read(const ImageWindow& crop, const Tile& tile, std::optional<int> index) {
    tile_ = tile;
    const Point corner{crop.corner.row + tile.corner.row, crop.corner.col + tile.corner.col};
    read_neighbours(crop.image, corner);
    for (int top = 0; top < tile.shape.rows; top += kStripRows) {
      const Tile strip = strip_at(top);
      strip_.load(crop.image, {{corner.row + top, corner.col}, strip.shape});
      for (int row = 0; row < strip.shape.rows; ++row) {
        std::array<float*, kMostPlanes> features{};
        for (int i = 0; i < job_.recipe.feature_count; ++i) features[i] = feature_row(i, row);
        kernels_.logs_and_features(strip_.row(row), job_, log_row(top + row),
                                   index ? features.data() : nullptr);
      }
      if (index) write_direct(*index, strip);
    }
  }

  Extremes measure() {
    Extremes extremes;
    for (int row = 0; row < tile_.shape.rows; ++row) kernels_.measure(logs_at(row), extremes);
    return extremes;
  }

  void write_logarithmic(int index, const UnitScales& scales) {
    for (int top = 0; top < tile_.shape.rows; top += kStripRows) {
      const Tile strip = strip_at(top);
      for (int plane = 0; plane < job_.recipe.feature_count; ++plane) {
        const Feature feature = job_.recipe.features[plane];
        if (!is_logarithmic(feature)) continue;
        for (int row = 0; row < strip.shape.rows; ++row) {
          kernels_.logarithmic_feature(logs_at(top + row), feature, scales,
                                       job_.standardization.planes[plane], feature_row(plane, row));
        }
        write_plane(index, plane, strip);
      }
    }
  }

 private:
  float* log_row(int row) { return &logs_[(row + 1) * pitch_ + kRowPadding]; }
  LogRow logs_at(int row) { return {log_row(row), log_row(row - 1), tile_.shape.cols}; }
  float* feature_row(int plane, int row) { return &features_[(plane * kStripRows + row) * pitch_]; }

  Tile strip_at(int top) const {
    return {{tile_.corner.row + top, tile_.corner.col},
            {std::min(kStripRows, tile_.shape.rows - top), tile_.shape.cols}};
  }

  /// Computes the logs of the row above the tile and of the column before it.
  void read_neighbours(int image, Point corner) {
    const Shape shape = tile_.shape;
    if (corner.row > 0) {
      strip_.load(image, {{corner.row - 1, corner.col}, {1, shape.cols}});
      kernels_.logs_and_features(strip_.row(0), job_, log_row(-1), nullptr);
    } else {
      std::fill_n(log_row(-1), round_up(shape.cols, kRowPadding), NAN);
    }
    if (corner.col > 0) strip_.load(image, {{corner.row, corner.col - 1}, {shape.rows, 1}});
    for (int row = 0; row < shape.rows; ++row) {
      std::array<float, kRowPadding> before{NAN};
      if (corner.col > 0) kernels_.logs_and_features(strip_.row(row), job_, before.data(), nullptr);
      log_row(row)[-1] = before[0];
    }
  }

  void write_direct(int index, const Tile& strip) {
    for (int plane = 0; plane < job_.recipe.feature_count; ++plane) {
      if (!is_logarithmic(job_.recipe.features[plane])) write_plane(index, plane, strip);
    }
    const MaskBits* masks = strip_.row(0).masks;
    const std::int64_t pitch = strip.shape.rows > 1 ? strip_.row(1).masks - masks : 0;
    for (int view = 0; view < job_.view_count; ++view) {
      write_view(masks, pitch, strip, job_.crop_shape, job_.views[view],
                 job_.target.masks_of(index * job_.view_count + view));
    }
  }

  void write_plane(int index, int plane, const Tile& strip) {
    for (int view = 0; view < job_.view_count; ++view) {
      write_view<float>(feature_row(plane, 0), pitch_, strip, job_.crop_shape, job_.views[view],
                        job_.target.plane(index * job_.view_count + view, plane));
    }
  }

  const RowKernels& kernels_;
  const ChannelsJob& job_;
  Strip strip_;
  Tile tile_;
  std::int64_t pitch_;
  std::vector<float> logs_;
  std::vector<float> features_;
};

Shape tile_shape_for(Shape image) {
  return {std::min(image.rows, kTileShape.rows), std::min(image.cols, kTileShape.cols)};
}

std::vector<Extremes> measure_images(const RowKernels& kernels, const ChannelsJob& job) {
  const Source& source = job.source;
  const Tiling tiles(source.shape, kTileShape);
  std::vector<Extremes> extremes(source.count);
  std::mutex merging;
  const auto make_worker = [&] { return TileWorker(kernels, job, tile_shape_for(source.shape)); };
  const auto measure = [&](TileWorker& worker, std::int64_t index) {
    const int image = tiles.image_of(index);
    worker.read({.image = image}, tiles[index], std::nullopt);
    const Extremes found = worker.measure();
    const std::scoped_lock lock(merging);
    extremes[image].merge(found);
  };
  for_each_task(tiles.per_image() * source.count, worth_sharing(source), make_worker, measure);
  return extremes;
}

}  // namespace

void channels(const RowKernels& kernels, const ChannelsJob& job) {
  const bool measures = job.recipe.needs_extremes();
  const bool whole =
      measures && job.crops == nullptr && job.crop_shape.samples() <= kWholeImageSamples;
  const std::vector<Extremes> extremes =
      measures && !whole ? measure_images(kernels, job) : std::vector<Extremes>(job.source.count);

  const Shape tile_shape = whole ? job.crop_shape : tile_shape_for(job.crop_shape);
  const Tiling tiles(job.crop_shape, tile_shape);
  const auto make_worker = [&] { return TileWorker(kernels, job, tile_shape); };
  const auto write = [&](TileWorker& worker, std::int64_t tile) {
    const int index = tiles.image_of(tile);
    const ImageWindow crop = job.crop(index);
    worker.read(crop, tiles[tile], index);
    worker.write_logarithmic(index,
                             job.scales(crop.image, whole ? worker.measure() : extremes[crop.image],
                                        kernels.log_amplitude));
  };
  for_each_task(tiles.per_image() * job.crop_count, worth_sharing(job.source), make_worker, write);
}

}  // namespace rfiscope::cpu
