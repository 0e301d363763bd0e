#include "preview/reduced_picture.h"

#include <algorithm>
#include <cmath>

#include "core/threads.h"

namespace rfiscope {
namespace {

struct AxisOnCanvas {
  int length;
  int corner;
  Span own;
};

AxisOnCanvas axis_on_canvas(int whole, Span held, Span own, int picture) {
  // Shrinking rounds the last tile's length up, which must not change the scale.
  const int factor = std::max(1, static_cast<int>(std::lround(1.0 * held.count / picture)));
  const double scale =
      divide_up(held.count, factor) == picture ? 1.0 / factor : 1.0 * picture / held.count;
  const auto scaled = [&](int position) {
    return static_cast<int>(std::min<double>(INT32_MAX, std::ceil(position * scale - 1e-6)));
  };
  const int corner = scaled(held.first);
  return {scaled(whole), corner,
          Span{scaled(own.first), scaled(own.end()) - scaled(own.first)}.within({corner, picture})};
}

/// Returns the blocks of one axis of a grid that have any of some samples.
Span blocks_with(Span samples, int corner, int block, int blocks) {
  const std::int64_t first =
      std::max<std::int64_t>(0, std::int64_t{samples.first} - corner) / block;
  const auto end = divide_up<std::int64_t>(
      std::max<std::int64_t>(0, std::int64_t{samples.end()} - corner), block);
  return Span{static_cast<int>(first), static_cast<int>(end - first)}.within({0, blocks});
}

std::vector<int> nearest_of(const std::vector<bool>& reached) {
  const auto length = static_cast<int>(reached.size());
  std::vector<int> nearest(length);
  for (int i = 0, last = -1; i < length; ++i) {
    if (!reached[i]) continue;
    std::fill(nearest.begin() + (last < 0 ? 0 : (last + i) / 2 + 1), nearest.begin() + i + 1, i);
    const auto next = std::find(reached.begin() + i + 1, reached.end(), true) - reached.begin();
    std::fill(nearest.begin() + i, nearest.begin() + next, i);
    last = i;
  }
  return nearest;
}

}  // namespace

TileOnCanvas::TileOnCanvas(const Tile& tile, Shape picture) {
  const AxisOnCanvas rows =
      axis_on_canvas(tile.whole.rows, tile.held.rows, tile.own.rows, picture.rows);
  const AxisOnCanvas cols =
      axis_on_canvas(tile.whole.cols, tile.held.cols, tile.own.cols, picture.cols);
  canvas = {rows.length, cols.length};
  corner = {rows.corner, cols.corner};
  own = {rows.own, cols.own};
}

void ReducedPicture::add_run(Cell& cell, const float* values, const MaskBits* masks,
                             int count) const {
  double total = double{cell.value} * cell.valid;
  for (int i = 0; i < count; ++i) {
    if (masks[i] >= kInvalid) continue;
    total += values[i];
    if (cell.valid++ == 0 || (downsampling_ == Downsampling::maximum && values[i] > cell.value))
      cell.value = values[i];
  }
  if (downsampling_ == Downsampling::mean && cell.valid > 0)
    cell.value = static_cast<float>(total / cell.valid);
}

void ReducedPicture::add(Backend& backend, const Picture& picture, const TileOnCanvas& place) {
  const auto [corner, block, blocks] = grid_;
  const Span rows = blocks_with(place.own.rows, corner.row, block.rows, blocks.rows);
  const Span cols = blocks_with(place.own.cols, corner.col, block.cols, blocks.cols);
  if (rows.count == 0 || cols.count == 0) return;
  const std::int64_t samples = picture.shape.samples();
  const Buffer<float> values = backend.on_host(picture.values, samples);
  const Buffer<MaskBits> masks = backend.on_host(picture.masks, samples);
  const Buffer<MaskBits> labels = backend.on_host(picture.labels, samples);
  const Buffer<Tint> tints = picture.tints ? backend.on_host(picture.tints, samples) : nullptr;
  tinted_ = tints != nullptr;

  for_each_task(rows.count, true, [&](std::int64_t task) {
    const int block_row = rows.first + static_cast<int>(task);
    const Span down = Span{corner.row + block_row * block.rows, block.rows}.within(place.own.rows);
    for (int row = down.first; row < down.end(); ++row) {
      for (int block_col = cols.first; block_col < cols.end(); ++block_col) {
        const Span across =
            Span{corner.col + block_col * block.cols, block.cols}.within(place.own.cols);
        const std::int64_t first =
            picture.shape.offset({row - place.corner.row, across.first - place.corner.col});
        Cell& cell = cells_[blocks.offset({block_row, block_col})];
        cell.reached = true;
        add_run(cell, values.get() + first, masks.get() + first, across.count);
        for (std::int64_t at = first; at < first + across.count; ++at)
          cell.labelled |= labels.get()[at] & kLabelled;
        for (std::int64_t at = first; tints && at < first + across.count; ++at)
          cell.tint = std::max(cell.tint, tints.get()[at]);
      }
    }
  });
}

std::array<std::vector<int>, 2> ReducedPicture::nearest_reached() const {
  std::vector<bool> rows(grid_.blocks.rows);
  std::vector<bool> cols(grid_.blocks.cols);
  for (Point p; p.row < grid_.blocks.rows; ++p.row) {
    for (p.col = 0; p.col < grid_.blocks.cols; ++p.col) {
      if (cells_[grid_.blocks.offset(p)].reached) rows[p.row] = cols[p.col] = true;
    }
  }
  return {nearest_of(rows), nearest_of(cols)};
}

void ReducedPicture::fill(Picture& picture, Backend& backend, const ReducedPicture* coarser) const {
  const ReducedPicture& stand_in = coarser != nullptr ? *coarser : *this;
  const std::array<std::vector<int>, 2> nearest = stand_in.nearest_reached();
  const auto cell_at = [&](Point p) -> const Cell& {
    const Cell& own = cells_[grid_.blocks.offset(p)];
    if (own.reached) return own;
    const BlockGrid& theirs = stand_in.grid_;
    const int row =
        (grid_.corner.row + p.row * grid_.block.rows - theirs.corner.row) / theirs.block.rows;
    const int col =
        (grid_.corner.col + p.col * grid_.block.cols - theirs.corner.col) / theirs.block.cols;
    return stand_in.cells_[theirs.blocks.offset({nearest[0][row], nearest[1][col]})];
  };

  std::vector<float> values(cells_.size());
  std::vector<MaskBits> masks(cells_.size());
  std::vector<Tint> tints(cells_.size());
  for (Point p; p.row < grid_.blocks.rows; ++p.row) {
    for (p.col = 0; p.col < grid_.blocks.cols; ++p.col) {
      const Cell& cell = cell_at(p);
      const std::int64_t at = grid_.blocks.offset(p);
      values[at] = cell.value;
      masks[at] = cell.valid > 0 ? cell.labelled : kInvalid;
      tints[at] = cell.tint;
    }
  }
  picture.blocks = grid_;
  picture.values = backend.upload(values);
  picture.labels = picture.masks = backend.upload(masks);
  picture.tints = tinted_ ? backend.upload(tints) : nullptr;
}

}  // namespace rfiscope
