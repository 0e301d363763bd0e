#pragma once

#include "primitives/source.h"

namespace rfiscope {

/// Images of one plane. A job whose `grid` is one is called as `job(image, point)` for every
/// sample, in any order.
struct Grid {
  int images = 0;
  Shape shape;

  RFISCOPE_SHARED std::int64_t samples() const { return images * shape.samples(); }
  RFISCOPE_SHARED std::int64_t at(int image, Point p) const {
    return image * shape.samples() + shape.offset(p);
  }
  /// In a table with an entry for each row, or each column, of each image.
  RFISCOPE_SHARED std::int64_t row(int image, Point p) const {
    return std::int64_t{image} * shape.rows + p.row;
  }
  RFISCOPE_SHARED std::int64_t col(int image, Point p) const {
    return std::int64_t{image} * shape.cols + p.col;
  }
};

}  // namespace rfiscope
