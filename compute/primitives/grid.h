// The index space of per-sample jobs, which are called as `job(image, point)` in any order.
//
// A job may declare `kCost`, the work of one call in samples, and `kCrossesRows` if it reads or
// writes a plane across its rows. The back ends choose the order of the calls by them.

#pragma once

#include "primitives/source.h"

namespace rfiscope {

struct Grid {
  int images = 0;
  Shape shape;

  RFISCOPE_SHARED std::int64_t samples() const { return images * shape.samples(); }
  RFISCOPE_SHARED std::int64_t at(int image, Point p) const {
    return image * shape.samples() + shape.offset(p);
  }
  /// `row` and `col` index a table with an entry for each row, or each column, of each image.
  RFISCOPE_SHARED std::int64_t row(int image, Point p) const {
    return std::int64_t{image} * shape.rows + p.row;
  }
  RFISCOPE_SHARED std::int64_t col(int image, Point p) const {
    return std::int64_t{image} * shape.cols + p.col;
  }
};

/// Returns the squared modulus of one of the interleaved complex `samples`.
RFISCOPE_SHARED float power_at(const float* samples, std::int64_t at) {
  return samples[2 * at] * samples[2 * at] + samples[2 * at + 1] * samples[2 * at + 1];
}

/// Without `weights`, every sample has the weight 1.
RFISCOPE_SHARED float weight_at(const float* weights, std::int64_t at) {
  return weights != nullptr ? weights[at] : 1.F;
}

}  // namespace rfiscope
