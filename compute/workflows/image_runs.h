// Numbers an export's images as if each waterfall went through the pipeline whole, though a large
// one gives them tile by tile.

#pragma once

#include "core/pipeline.h"
#include "observation/observation.h"
#include "observation/tiling.h"

namespace rfiscope {

/// The images of a whole waterfall, or of one row of a tile's patches.
struct ImageRun {
  WaterfallId waterfall;  ///< Its group is an index into a Tiling's units.
  int patch_row = 0;
  int images = 0;
};

/// Images must be counted in the order in which the pipeline gives them.
void count_image(std::vector<ImageRun>& runs, WaterfallId waterfall, int patch_row);

/// Counts the images of a Tiling's units without reading data, including any that `keep` may drop.
std::vector<ImageRun> count_by_dry_run(const Pipeline& pipeline,
                                       std::span<const WaterfallGroup> units, Shape largest);

/// The numbers and the dataset positions of the images of one split.
class ImageOrder {
 public:
  ImageOrder(std::vector<ImageRun> runs, const Tiling& tiling, const Observation& observation,
             std::uint32_t seed);

  /// Returns the number of a run's next image, or nothing if all that were counted are taken.
  std::optional<std::int64_t> take_next(WaterfallId waterfall, int patch_row);
  bool is_taken(int unit) const;
  /// Whether any of a unit's images has a position.
  bool has_images_of(int unit) const;

  // These two are indexed by an image's number.
  std::vector<std::int64_t> sort_keys;
  std::vector<std::int64_t> positions;  ///< The caller sets them; -1 leaves an image out.

 private:
  struct Numbered : ImageRun {
    std::int64_t first = 0;
    int taken = 0;
  };

  std::span<const Numbered> runs_of(int unit) const;

  std::vector<Numbered> runs_;  ///< Sorted by unit, polarisation and row.
};

}  // namespace rfiscope
