// Cuts large waterfalls into tiles, which are then read like any other groups.

#pragma once

#include <functional>

#include "observation/waterfall_group.h"

namespace rfiscope {

/// Whether a waterfall has more than about 2048 x 2048 samples.
bool is_large(Shape shape);

/// Returns a waterfall's tiles, time by time. They depend only on the arguments.
/// `most_samples` makes them smaller than usual.
std::vector<Tile> tiles_of(Shape whole, const Reach& reach, std::int64_t most_samples = INT64_MAX);

/// Returns the part of a group that a tile holds.
WaterfallGroup tile_group(const std::shared_ptr<const WaterfallGroup>& whole, const Tile& tile);

/// Some groups, with each large one replaced by its tiles. It must not outlive the groups.
class Tiling {
 public:
  using Cutter = std::function<std::vector<Tile>(int group)>;

  /// `cut` returns a group's tiles, or none to leave it whole.
  Tiling(std::span<const WaterfallGroup> groups, const Cutter& cut);
  /// Cuts the groups that are large, or that would take more than `pass_bytes` to read.
  Tiling(std::span<const WaterfallGroup> groups, const Reach& reach, std::int64_t pass_bytes);

  /// The whole groups and the tiles, in order.
  std::span<const WaterfallGroup> units() const { return owners_.empty() ? groups_ : units_; }
  /// Returns the index of the group that a unit is, or is a tile of.
  int owner(int unit) const { return owners_.empty() ? unit : owners_[unit]; }

 private:
  std::span<const WaterfallGroup> groups_;
  std::vector<WaterfallGroup> units_;  ///< Empty, like `owners_`, if nothing is cut.
  std::vector<int> owners_;
};

}  // namespace rfiscope
