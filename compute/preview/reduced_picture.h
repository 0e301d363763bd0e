// A picture of a large waterfall at the screen's resolution, which is put together tile by tile.

#pragma once

#include "core/tile.h"
#include "preview/picture.h"

namespace rfiscope {

/// Where the picture of one tile lies in the picture of the whole waterfall. Stages may have
/// resized both alike.
struct TileOnCanvas {
  TileOnCanvas(const Tile& tile, Shape picture);

  Shape canvas;
  Point corner;  ///< Of the tile's picture.
  Region own;
};

class ReducedPicture {
 public:
  ReducedPicture(const BlockGrid& grid, Downsampling downsampling)
      : grid_(grid), downsampling_(downsampling), cells_(grid.blocks.samples()) {}

  void add(Backend& backend, const Picture& picture, const TileOnCanvas& place);

  /// Gives `picture` these data. A block that no tile has reached yet is taken from `coarser`, or
  /// else from the nearest one that has been reached.
  void fill(Picture& picture, Backend& backend, const ReducedPicture* coarser) const;

 private:
  struct Cell {
    float value = 0;
    std::uint32_t valid = 0;  ///< How many samples the value stands for.
    Tint tint = Tint::none;
    MaskBits labelled = 0;
    bool reached = false;
  };

  /// For each row and each column, the nearest that a tile has reached.
  std::array<std::vector<int>, 2> nearest_reached() const;
  void add_run(Cell& cell, const float* values, const MaskBits* masks, int count) const;

  BlockGrid grid_;
  Downsampling downsampling_;
  std::vector<Cell> cells_;
  bool tinted_ = false;
};

}  // namespace rfiscope
