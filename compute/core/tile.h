// A waterfall that is too large to hold goes through a pipeline in tiles. Each tile answers for its
// own part of the waterfall, and holds a margin around it for the stages that look at neighbours.

#pragma once

#include <memory>

#include "core/geometry.h"

namespace rfiscope {

class WholeMeasures;

struct Region {
  Span rows;
  Span cols;

  static Region of(Shape shape) { return {{0, shape.rows}, {0, shape.cols}}; }
  Point corner() const { return {rows.first, cols.first}; }
  Shape shape() const { return {rows.count, cols.count}; }
  RFISCOPE_SHARED bool contains(Point p) const {
    return rows.contains(p.row) && cols.contains(p.col);
  }
  bool operator==(const Region&) const = default;
};

struct Tile {
  Shape whole;
  Region held;
  Region own;  ///< The tiles' own regions cover the waterfall once.
  /// The waterfall's statistics, which its tiles share. Without them, a tile uses its own.
  std::shared_ptr<WholeMeasures> measures;

  /// Returns the one tile of a waterfall that is not cut.
  static Tile covering(Shape shape) { return {shape, Region::of(shape), Region::of(shape)}; }

  /// Returns `own`, counted from the tile's first sample.
  Region own_within() const {
    return {{own.rows.first - held.rows.first, own.rows.count},
            {own.cols.first - held.cols.first, own.cols.count}};
  }
};

/// What a stage, or a whole pipeline, needs of a tile.
struct Reach {
  struct Along {
    int margin = 0;      ///< How far from a sample the result looks.
    int multiple = 1;    ///< A tile must start at a multiple of this. Unless it `cuts`, a stage
                         ///< shrinks the axis by as much.
    bool whole = false;  ///< Whether it needs all of the axis at once.
  };

  Along rows;
  Along cols;
  /// Whether the result depends on where the tiles are cut, as a fit of the sky does. A large
  /// waterfall is then cut at the same places whatever --memory is, even if it would fit whole.
  bool judges_tile = false;
  bool cuts = false;  ///< Whether the results are patches, which later stages take one by one.
};

}  // namespace rfiscope
