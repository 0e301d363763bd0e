// Where each image of a batch lies in its waterfall. The window's axes, a dataset's origins and the
// mapping of a network's predictions back onto the waterfall all derive from it.

#pragma once

#include <functional>
#include <optional>
#include <ranges>
#include <span>

#include "core/tile.h"
#include "fusion/image_traces.h"
#include "fusion/patch_grid.h"
#include "fusion/pipeline_state.h"

namespace rfiscope {

/// Updates one image's axis maps, which it receives in the orientation of that image's view.
using AxisMove = std::function<void(int image, AxisMaps&)>;

/// Which images the stages are to make of a waterfall or a tile.
enum class Coverage : std::uint8_t {
  own,       ///< Those of an export. A patch belongs to the tile that owns its corner.
  all_held,  ///< Also the patches in a tile's margin, so that every overlap can be averaged.
  /// Only enough to cover all that is held once, as a preview does: the first view and the first
  /// copy of each, and of overlapping patches the fewest that leave no gap.
  once,
};

class ImageGeometry {
 public:
  ImageGeometry(int waterfalls, Shape shape, Shape largest_shape)
      : largest(largest_shape), canvas(shape), traces_(waterfalls) {}

  /// The shape that the stages so far would give to the observation's largest waterfall.
  Shape largest;
  /// The shape that a waterfall's images fill when they are laid back in place.
  Shape canvas;
  Coverage coverage = Coverage::own;

  /// Set while the images are one tile of their waterfalls, and counted in the images' samples.
  std::optional<Tile> tile;

  /// Makes the images a tile. The traces then count from the waterfall's start, and the canvas from
  /// the tile's.
  void start_tile(const Tile& place);

  /// A random-access range with the ImageTrace of each image.
  auto traces() const {
    return std::views::iota(0, traces_.size()) |
           std::views::transform([this](int image) { return traces_[image]; });
  }
  /// Visits each image's trace in order, faster than a loop over `traces()`.
  void for_each_trace(const TraceVisitor& visit) const { traces_.for_each(visit); }
  /// Whether a view has transposed any of the images.
  bool turned() const;
  /// Shrinks the canvas to the batch's only image, whose shape is `shape`.
  void fill_canvas(Shape shape);
  /// Records that the samples now stand for what lies `by` samples further along an axis.
  void shift_footprints(int axis, double by);
  /// Call before resampling. A positive `samples` is how many it will drop at the end of the axis;
  /// a negative one is how many its last block is short of a full block.
  void note_remainder(int axis, int samples);

 private:
  // The pixels must change in step with these, so only PipelineBatch may call them.
  friend class PipelineBatch;
  void cut(const PatchGrid& grid, Shape whole, const PipelineState& state);
  void multiply(int copies, int made);
  void keep(std::span<const int> images);
  void update_geometry(Shape before, Shape after, const AxisMove& move, Shape factor);
  ImageGeometry with(ImageTraces traces) const;

  ImageTraces traces_;
};

}  // namespace rfiscope
