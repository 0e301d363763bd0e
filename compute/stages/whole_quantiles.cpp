#include "stages/whole_quantiles.h"

#include <algorithm>
#include <bit>

#include "core/threads.h"

namespace rfiscope::stages {
namespace {

/// Finds the value of one rank. A key is the bits of a float that is not negative, which sort
/// alike.
class RankSearch {
 public:
  explicit RankSearch(int bits) : bits_(bits) {}

  bool done() const { return low_ == high_; }
  float value() const { return std::bit_cast<float>(low_); }

  void begin_pass() {
    shift_ = std::max(0, static_cast<int>(std::bit_width(high_ - low_)) - bits_);
    bins_.assign(done() ? 0 : ((high_ - low_) >> shift_) + 1, {});
  }

  void add(std::uint32_t key) {
    if (key - low_ > high_ - low_) return;
    Bin& bin = bins_[(key - low_) >> shift_];
    bin = {bin.count + 1, std::min(bin.least, key), std::max(bin.greatest, key)};
  }

  void end_pass(const Quantile& quantile, bool upper) {
    if (done()) return;
    std::int64_t count = 0;
    for (const Bin& bin : bins_) count += bin.count;
    if (rank_ < 0) rank_ = quantile.rank(count, upper);
    low_ = high_ = 0;
    for (const Bin& bin : std::exchange(bins_, {})) {
      if (rank_ < bin.count && bin.count > 0) {
        low_ = bin.least;
        high_ = bin.greatest;
        return;
      }
      rank_ -= bin.count;
    }
  }

 private:
  struct Bin {
    std::int64_t count = 0;
    std::uint32_t least = UINT32_MAX;
    std::uint32_t greatest = 0;
  };

  int bits_;
  int shift_ = 0;
  std::uint32_t low_ = 0;
  std::uint32_t high_ = std::bit_cast<std::uint32_t>(INFINITY);
  /// The wanted rank among the keys from `low_` to `high_`, or -1 before the first pass.
  std::int64_t rank_ = -1;
  std::vector<Bin> bins_;
};

/// Finds a quantile of each of a baseline's waterfalls, or of each of their channels.
class TiledQuantiles {
 public:
  /// `channels` is 1 to rank whole waterfalls. `centres`, if any, has one for each waterfall.
  TiledQuantiles(const PipelineBatch& batch, const Quantile& quantile, int channels,
                 std::vector<float> centres = {})
      : quantile_(quantile),
        channels_(channels),
        ranks_(quantile.midpoint ? 2 : 1),
        centres_(std::move(centres)) {
    constexpr int kBitsInAll = 21;
    const std::size_t count = std::size_t{1} * batch.state.info.pols * channels * ranks_;
    centres_.resize(batch.state.info.pols);
    searches_.assign(count, RankSearch(std::clamp(
                                kBitsInAll - static_cast<int>(std::bit_width(count - 1)), 4, 16)));
  }

  std::vector<float> find(const TileInputs& tiles, const Ranked& ranked = nullptr) {
    while (!std::ranges::all_of(searches_, &RankSearch::done)) {
      std::ranges::for_each(searches_, &RankSearch::begin_pass);
      tiles([&](PipelineBatch& tile) {
        add(tile, ranked ? ranked(tile) : tile.pixels);
        return true;
      });
      for (std::size_t i = 0; i < searches_.size(); ++i)
        searches_[i].end_pass(quantile_, i % ranks_ == 1);
    }
    std::vector<float> results;
    for (std::size_t i = 0; i < searches_.size(); i += ranks_) {
      const float lower = searches_[i].value();
      const float upper = searches_[i + ranks_ - 1].value();
      results.push_back(lower == upper ? lower : lower / 2 + upper / 2);
    }
    return results;
  }

 private:
  void add(const PipelineBatch& tile, LazyBatch pixels) {
    if (pixels.layout().complex) pixels.map_amplitude({.kind = AmplitudeOp::Kind::drop_phase});
    const Batch images = pixels.resolve();
    const Shape shape = images.layout.shape;
    const Buffer<float> values =
        tile.backend().on_host(images.values, images.count * images.layout.floats());
    const Buffer<MaskBits> masks =
        tile.backend().on_host(images.masks, images.count * shape.samples());
    const Region own = tile.geometry.tile->own_within();
    for_each_task(images.count * ranks_, true, [&](std::int64_t task) {
      const std::int64_t image = task / ranks_;
      const int waterfall = tile.geometry.traces()[image].origin.image;
      const float centre = centres_[waterfall];
      for (int row = own.rows.first; row < own.rows.end(); ++row) {
        const int channel = channels_ > 1 ? tile.geometry.tile->held.rows.first + row : 0;
        RankSearch& search =
            searches_[(std::int64_t{waterfall} * channels_ + channel) * ranks_ + task % ranks_];
        const std::int64_t first = image * shape.samples() + shape.offset({row, own.cols.first});
        for (std::int64_t at = first; !search.done() && at < first + own.cols.count; ++at) {
          const float amplitude = std::abs(values.get()[at]);
          if (masks.get()[at] < kInvalid && (amplitude > 0 || !quantile_.skip_zeros))
            search.add(std::bit_cast<std::uint32_t>(std::abs(amplitude - centre)));
        }
      }
    });
  }

  Quantile quantile_;
  int channels_;
  int ranks_;
  std::vector<float> centres_;
  std::vector<RankSearch> searches_;
};

/// `all` has `each` numbers for every waterfall. Returns the `wanted` ones for each image.
Buffer<float> for_images(const PipelineBatch& batch, std::span<const float> all, int each = 1,
                         Span wanted = {0, 1}) {
  std::vector<float> own;
  for (const ImageTrace& trace : batch.geometry.traces())
    std::ranges::copy(
        all.subspan(std::int64_t{trace.origin.image} * each + wanted.first, wanted.count),
        std::back_inserter(own));
  return batch.backend().upload(own);
}

}  // namespace

Buffer<float> whole_quantile(PipelineBatch& batch, const Quantile& quantile, const Ranked& ranked) {
  if (!batch.needs_measures())
    return ranked ? ranked(batch).quantile(quantile) : batch.pixels.quantile(quantile);
  return for_images(batch,
                    *batch.measured(fmt::format("{} {}", quantile.share, ranked != nullptr),
                                    [&](const TileInputs& tiles) {
                                      return TiledQuantiles(batch, quantile, 1).find(tiles, ranked);
                                    }));
}

LazyBatch by_channel(PipelineBatch& batch) {
  Batch rows = batch.pixels.resolve();
  rows.count = checked_shape(1, static_cast<double>(rows.count) * rows.layout.shape.rows).cols;
  rows.layout.shape.rows = 1;
  return {batch.backend(), rows};
}

Buffer<float> channel_quantiles(PipelineBatch& batch, const Quantile& quantile) {
  const std::optional<Tile>& tile = batch.geometry.tile;
  if (!batch.needs_measures() || tile->held.cols.count == tile->whole.cols ||
      (tile->measures->is_sample && tile->held.rows.count < tile->whole.rows))
    return by_channel(batch).quantile(quantile);
  const auto all = batch.measured("channels", [&](const TileInputs& tiles) {
    return TiledQuantiles(batch, quantile, tile->whole.rows)
        .find(tiles, [](const PipelineBatch& part) {
          // Computed first, as a whole waterfall is, so that the amplitudes round alike.
          return LazyBatch(part.backend(), LazyBatch(part.pixels).resolve());
        });
  });
  return for_images(batch, *all, tile->whole.rows, tile->held.rows);
}

std::array<Buffer<float>, 2> medians_and_deviations(PipelineBatch& batch) {
  if (!batch.needs_measures()) {
    const Buffer<float> medians = batch.pixels.quantile({.midpoint = true});
    return {medians, batch.pixels.quantile({.midpoint = true, .centres = medians.get()})};
  }
  const auto both = batch.measured("spread", [&](const TileInputs& tiles) {
    const std::vector<float> medians = TiledQuantiles(batch, {.midpoint = true}, 1).find(tiles);
    return std::array{medians, TiledQuantiles(batch, {.midpoint = true}, 1, medians).find(tiles)};
  });
  return {for_images(batch, both->front()), for_images(batch, both->back())};
}

}  // namespace rfiscope::stages
