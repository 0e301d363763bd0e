#include "observation/tiling.h"

#include <algorithm>

#include "observation/memory_budget.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kLargestWhole = 4'500'000;
/// The list of a larger waterfall's tiles would itself fill the memory.
constexpr std::int64_t kLargestTiled = 1'000'000'000'000;
constexpr std::int64_t kTileSamples = 1 << 21;
/// Reading a spectrum costs as much memory as so many more channels would.
constexpr int kChannelsPerSpectrum = 16;
/// An axis of up to this length stays whole if the other can be cut.
constexpr int kShortAxis = 2112;
/// The margin for a stage that judges a tile. Half of it may go to the stages around that one.
constexpr int kJudgingMargin = 128;

/// Returns a length that, with both margins, is a multiple of `unit` and at most `room`, if it can
/// be.
int own_length(std::int64_t room, int unit) {
  return static_cast<int>(std::max<std::int64_t>(1, room / unit)) * unit - 2 * kJudgingMargin;
}

/// The shape of a tile's own region, if the pipeline leaves the choice. A fit of the sky works best
/// on the whole band, and on 2048 times.
Shape usual_shape(Shape whole) {
  if (whole.rows <= kShortAxis)
    return {whole.rows, own_length(kTileSamples / (whole.rows + kChannelsPerSpectrum), 2048)};
  if (whole.cols <= kShortAxis) return {own_length(kTileSamples / whole.cols, 1024), whole.cols};
  return {own_length(0, 1024), own_length(0, 2048)};
}

/// Returns the nearest length to `wanted` that the pipeline allows.
int allowed_length(std::int64_t wanted, const Reach::Along& needs, int length) {
  const std::int64_t least = std::max<std::int64_t>({wanted, needs.margin, 1});
  return needs.whole ? length
                     : static_cast<int>(std::min<std::int64_t>(
                           length, round_up<std::int64_t>(least, needs.multiple)));
}

/// Returns each tile's own and held spans. The last one takes what is left over.
std::vector<std::array<Span, 2>> spans_along(int length, int each, const Reach::Along& needs,
                                             bool judges) {
  const std::int64_t margin = round_up<std::int64_t>(
      judges ? std::max(kJudgingMargin, needs.margin + kJudgingMargin / 2) : needs.margin,
      needs.multiple);
  // The last may be half as long as the others, as long as a patch still fits in it.
  const std::int64_t slack = each / 2 >= needs.multiple ? each / 2 : 0;
  std::vector<std::array<Span, 2>> spans(std::max<std::int64_t>(1, (length + slack) / each));
  for (std::int64_t i = 0; auto& [own, held] : spans) {
    const std::int64_t first = i * each;
    const std::int64_t end = ++i == std::ssize(spans) ? length : first + each;
    const std::int64_t start = std::max<std::int64_t>(0, first - margin);
    own = {static_cast<int>(first), static_cast<int>(end - first)};
    held = {static_cast<int>(start),
            static_cast<int>(std::min<std::int64_t>(length, end + margin) - start)};
  }
  return spans;
}

}  // namespace

bool is_large(Shape shape) {
  return (std::int64_t{shape.rows} + kChannelsPerSpectrum) * shape.cols > kLargestWhole;
}

std::vector<Tile> tiles_of(Shape whole, const Reach& reach, std::int64_t most_samples) {
  if (whole.samples() > kLargestTiled) {
    throw Error(
        "A waterfall has {} x {} samples, and the limit is a million million; select less with "
        "--time or --freq.",
        whole.rows, whole.cols);
  }
  Shape usual = usual_shape(whole);
  usual = {std::min(usual.rows, whole.rows), std::min(usual.cols, whole.cols)};
  while (usual.samples() > std::max<std::int64_t>(most_samples, 1024))
    (usual.cols > usual.rows / 4 ? usual.cols : usual.rows) /= 2;
  Shape own{allowed_length(usual.rows, reach.rows, whole.rows),
            allowed_length(usual.cols, reach.cols, whole.cols)};
  // If the pipeline has made one side far longer, the other gives way.
  if (own.samples() > 4 * kTileSamples && own.cols > usual.cols)
    own.rows = allowed_length(kTileSamples / own.cols, reach.rows, whole.rows);
  if (own.samples() > 4 * kTileSamples)
    own.cols = allowed_length(kTileSamples / own.rows, reach.cols, whole.cols);

  std::vector<Tile> tiles;
  const auto bands = spans_along(whole.rows, own.rows, reach.rows, reach.judges_tile);
  for (const auto& [own_cols, held_cols] :
       spans_along(whole.cols, own.cols, reach.cols, reach.judges_tile)) {
    for (const auto& [own_rows, held_rows] : bands)
      tiles.push_back({whole, {held_rows, held_cols}, {own_rows, own_cols}});
  }
  return tiles;
}

WaterfallGroup tile_group(const std::shared_ptr<const WaterfallGroup>& whole, const Tile& tile) {
  WaterfallGroup part = whole->part(tile.held.corner(), tile.held.shape());
  part.tile = std::make_shared<const WaterfallGroup::TileOf>(WaterfallGroup::TileOf{tile, whole});
  return part;
}

Tiling::Tiling(std::span<const WaterfallGroup> groups, const Cutter& cut) : groups_(groups) {
  int copied = 0;
  const auto copy_until = [&](int end) {
    for (; copied < end; ++copied) {
      units_.push_back(groups[copied]);
      owners_.push_back(copied);
    }
  };
  for (int group = 0; group < std::ssize(groups); ++group) {
    const std::vector<Tile> tiles = cut(group);
    if (tiles.size() < 2) continue;
    copy_until(group);
    const auto whole = std::make_shared<const WaterfallGroup>(groups[copied++]);
    for (const Tile& tile : tiles) {
      units_.push_back(tile_group(whole, tile));
      owners_.push_back(group);
    }
  }
  if (copied > 0) copy_until(static_cast<int>(groups.size()));
}

Tiling::Tiling(std::span<const WaterfallGroup> groups, const Reach& reach, std::int64_t pass_bytes)
    : Tiling(groups, [&](int group) {
        const Shape shape = groups[group].layout().shape;
        const std::int64_t bytes = bytes_in_pass(groups[group]);
        if (!is_large(shape) && bytes <= pass_bytes) return std::vector<Tile>();
        return tiles_of(shape, reach, pass_bytes / (bytes / shape.samples() + 1));
      }) {}

}  // namespace rfiscope
