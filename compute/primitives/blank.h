// The jobs of the blank stage, which finds what is missing or dead and makes it invalid.

#pragma once

#include "core/tile.h"
#include "primitives/grid.h"
#include "primitives/mask_counts.h"

namespace rfiscope {

/// Sets `dead` for each time whose samples are all labelled or invalid. The grid has one row.
struct DeadTimesJob {
  static constexpr int kRowsAtOnce = 16;

  Grid grid;
  Planes source;
  std::uint8_t* dead = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const Shape shape = source.layout.shape;
    bool clean = false;
    // Unrolled, so that a GPU thread has several loads in flight.
    for (int first = 0; first < shape.rows && !clean; first += kRowsAtOnce) {
      for (int i = 0; i < kRowsAtOnce; ++i) {
        const int row = first + i < shape.rows ? first + i : first;
        clean |= source.masks_of(image)[shape.offset({row, p.col})] == 0;
      }
    }
    dead[grid.col(image, p)] = clean ? 0 : 1;
  }
};

struct BlankMarginsJob {
  Grid grid;
  Region own;
  const MaskBits* source = nullptr;
  MaskBits* target = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    target[grid.at(image, p)] = own.contains(p) ? source[grid.at(image, p)] : kInvalid;
  }
};

/// Turns some samples into invalid zeros without a label.
struct BlankJob {
  Planes source;
  Zeros zeros = Zeros::none;
  const std::uint8_t* dead = nullptr;  ///< (image, time): nonzero blanks the whole column.
  Planes target;

  template <int kParts>
  RFISCOPE_SHARED void sample(int image, Point p) const {
    const std::int64_t at = source.layout.shape.offset(p);
    const Parts<kParts> value = source.samples_of<kParts>(image)[at];
    const MaskBits mask_bits = source.masks_of(image)[at];
    const bool blanked = dead[std::int64_t{image} * source.layout.shape.cols + p.col] != 0 ||
                         (value.front() == 0 && value.back() == 0 && includes(zeros, mask_bits));
    target.samples_of<kParts>(image)[at] = blanked ? Parts<kParts>{} : value;
    target.masks_of(image)[at] = blanked ? kInvalid : mask_bits;
  }
};

}  // namespace rfiscope
