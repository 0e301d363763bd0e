#include "preview/picture.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rfiscope {
namespace {

struct AxisBlocks {
  int first;
  int block;
  int count;
};

AxisBlocks blocks_along(int length, Range view, int pixels) {
  const double visible = view.width() * length;
  const auto block = static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::max(1.0, visible / std::max(1, pixels)))));
  const int all = divide_up(length, block);
  // The count stays the same during a pan, so that the texture can too.
  const int count = std::min(all, static_cast<int>(1.5 * visible / block) + 4);
  const int middle = static_cast<int>(view.at(0.5) * length / block);
  return {std::clamp(middle - count / 2, 0, all - count) * block, block, count};
}

Raster run_shrink(Backend& backend, const Picture& picture, const BlockGrid& grid,
                  bool by_maximum) {
  Raster raster{grid, backend.allocate<Texel>(grid.blocks.samples())};
  backend.run(ShrinkJob{.values = picture.values.get(),
                        .marks = picture.marks.get(),
                        .labels = picture.labels.get(),
                        .shape = picture.shape,
                        .grid = grid,
                        .logarithmic = picture.logarithmic,
                        .by_maximum = by_maximum,
                        .texels = raster.texels.get()});
  return raster;
}

}  // namespace

BlockGrid grid_for(Shape picture, const Viewport& viewport, Shape pixels) {
  const AxisBlocks rows = blocks_along(picture.rows, viewport.rows, pixels.rows);
  const AxisBlocks cols = blocks_along(picture.cols, viewport.cols, pixels.cols);
  return {{rows.first, cols.first}, {rows.block, cols.block}, {rows.count, cols.count}};
}

Raster shrink(Backend& backend, const Picture& picture, const BlockGrid& grid) {
  return run_shrink(backend, picture, grid, picture.by_maximum());
}

std::optional<Range> suggest_limits(Backend& backend, const Picture& picture) {
  if (picture.full_range) return picture.full_range;
  const BlockGrid grid = grid_for(picture.shape, {}, {256, 128});
  std::vector<float> sample;
  const float log_of_zero = std::log10(kEpsilon) + 1e-3F;
  for (const Texel& texel :
       backend.download(run_shrink(backend, picture, grid, false).texels, grid.blocks.samples())) {
    const bool blank = picture.logarithmic && texel.value < log_of_zero;
    if (texel.mark < kInvalid && !blank) sample.push_back(texel.value);
  }
  if (sample.empty()) return std::nullopt;
  std::ranges::sort(sample);
  // Less is cut from the top, since that is where the RFI is.
  Range limits{sample[sample.size() / 100], sample[sample.size() - 1 - sample.size() / 1000]};
  if (limits.width() == 0) limits = {sample.front(), sample.back()};
  if (limits.width() > 0) return limits;
  const double margin = std::max(1.0, std::abs(limits.low) / 2);
  return Range{limits.low - margin, limits.high + margin};
}

std::optional<float> value_at(const Backend& backend, const Picture& picture, Point p) {
  const std::int64_t at = picture.shape.offset(p);
  Mark mark = 0;
  float value = 0;
  backend.peek(&mark, picture.marks.get() + at, sizeof mark);
  backend.peek(&value, picture.values.get() + at, sizeof value);
  if ((mark & kInvalid) != 0) return std::nullopt;
  return value;
}

}  // namespace rfiscope
