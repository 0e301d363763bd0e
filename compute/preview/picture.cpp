#include "preview/picture.h"

#include <algorithm>
#include <bit>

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
  // The count is constant during a pan, so that the texture keeps its size.
  const int count = std::min(all, static_cast<int>(1.5 * visible / block) + 4);
  const int middle = static_cast<int>(view.at(0.5) * length / block);
  return {std::clamp(middle - count / 2, 0, all - count) * block, block, count};
}

}  // namespace

Picture Picture::filled(const Batch& image, int plane) const {
  Picture picture = *this;
  picture.shape = image.layout.shape;
  picture.values = tail(image.values, plane * picture.shape.samples());
  picture.labels = picture.masks = image.masks;
  return picture;
}

Picture Picture::as_held() const {
  Picture held = *this;
  if (blocks) held.shape = blocks->blocks;
  held.blocks.reset();
  return held;
}

Point Picture::held_at(Point sample) const {
  if (!blocks) return sample;
  return {std::clamp((sample.row - blocks->corner.row) / blocks->block.rows, 0,
                     blocks->blocks.rows - 1),
          std::clamp((sample.col - blocks->corner.col) / blocks->block.cols, 0,
                     blocks->blocks.cols - 1)};
}

void Picture::count_rows_and_columns() {
  in_place = false;
  for (PictureAxis& axis : axes) {
    axis.axis_map = AxisMap::none();
    axis.bare = true;
  }
}

void Picture::tint(Backend& backend, const Buffer<MaskBits>& by,
                   const Buffer<LabelInfo>& label_info) {
  labels = by;
  tints = backend.allocate<Tint>(shape.samples());
  backend.run(TintJob{{1, shape}, by.get(), label_info.get(), tints.get()});
}

const Texel* texels_on_host(const Raster& raster, const Backend& backend,
                            std::vector<Texel>& copy) {
  if (backend.uses_host_memory()) return raster.texels.get();
  copy.resize(raster.grid.blocks.samples());
  backend.peek(copy.data(), raster.texels.get(), copy.size() * sizeof(Texel));
  return copy.data();
}

BlockGrid grid_for(Shape picture, const Viewport& viewport, Shape pixels) {
  const AxisBlocks rows = blocks_along(picture.rows, viewport.rows, pixels.rows);
  const AxisBlocks cols = blocks_along(picture.cols, viewport.cols, pixels.cols);
  return {{rows.first, cols.first}, {rows.block, cols.block}, {rows.count, cols.count}};
}

std::optional<float> value_at(const Backend& backend, const Picture& picture, Point p) {
  const std::int64_t at = picture.offset_of(p);
  MaskBits mask_bits = 0;
  float value = 0;
  backend.peek(&mask_bits, picture.masks.get() + at, sizeof mask_bits);
  backend.peek(&value, picture.values.get() + at, sizeof value);
  if ((mask_bits & kInvalid) != 0) return std::nullopt;
  return value;
}

}  // namespace rfiscope
