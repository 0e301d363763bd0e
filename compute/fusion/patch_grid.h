// The grid that the `patches` stage cuts, and the limit on the images that a stage may make.

#pragma once

#include <vector>

#include "core/error.h"
#include "primitives/source.h"

namespace rfiscope {

/// The most images that one batch may hold.
inline constexpr std::int64_t kMostImages = std::int64_t{1} << 24U;

/// Patches of one shape, one at every pairing of a starting row with a starting column.
struct PatchGrid {
  Shape patch;
  std::vector<int> rows;
  std::vector<int> cols;
  Padding padding;

  std::size_t size() const { return rows.size() * cols.size(); }
  Point start_of(std::size_t index) const {
    return {rows[index / cols.size()], cols[index % cols.size()]};
  }
};

inline void require_few_images(std::size_t parents, std::size_t children_each) {
  if (static_cast<double>(parents) * static_cast<double>(children_each) > kMostImages) {
    throw Error("it would make more than {} images at once; use larger patches or strides.",
                kMostImages);
  }
}

}  // namespace rfiscope
