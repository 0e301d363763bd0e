// Finds where each image of a batch lies in its waterfall.

#pragma once

#include <algorithm>

#include "dataset/origin.h"
#include "fusion/pipeline_batch.h"

namespace rfiscope {

/// Turns the traces of a batch's images into channel and time indices. Its functions are inline for
/// speed: Python calls them for every image, and a GPU makes a small image in under 100 ns.
class ImageLocator {
 public:
  ImageLocator(const PipelineBatch& batch, Shape waterfall)
      : state_(batch.state),
        image_(batch.shape()),
        waterfall_(waterfall),
        traceable_(!state_.deformed && batch.layout().depth == 0 && state_.has_stored_axes()) {}

  /// Whether an axis of the image still counts the waterfall's samples.
  bool keeps_axis(const ImageTrace& trace, int axis) const {
    return trace.axis_maps[axis].is_defined() &&
           state_.axes[axis].domain == AxisMeaning::Domain::stored;
  }

  /// Returns an image's lowest channel and time in its waterfall. On an axis that a stage has mixed
  /// or transformed, the index is into that stage's output.
  Point corner_of(const ImageTrace& trace) const {
    const Shape image = viewed(image_, trace.origin.view);
    const auto along = [&](int axis, int corner, int length, int stored_length) {
      if (!keeps_axis(trace, axis)) return corner;
      if (!state_.deformed) {
        // The correction is nearly always 0, which spares a call into the maths library.
        const double beyond = trace.low_ends[axis].beyond_corner;
        return beyond == 0 ? corner : corner + static_cast<int>(std::lround(beyond));
      }
      const AxisMap& axis_map = trace.axis_maps[axis];
      const double lowest = std::min(axis_map.at(0), axis_map.at(length - 1));
      return static_cast<int>(std::clamp(std::floor(lowest + 0.5), 0.0, stored_length - 1.0));
    };
    return {along(kRowAxis, trace.origin.corner.row, image.rows, waterfall_.rows),
            along(kColAxis, trace.origin.corner.col, image.cols, waterfall_.cols)};
  }

  /// Returns how an image's samples map back onto its waterfall. `start` is the channel and time
  /// index of the waterfall's first sample.
  ImagePlacement placing_of(const ImageTrace& trace, Point start = {}) const {
    const AxisMap rows = traceable_ ? trace.footprint_map(kRowAxis) : AxisMap::none();
    const AxisMap cols = traceable_ ? trace.footprint_map(kColAxis) : AxisMap::none();
    const auto bound = [&](double Range::* side) {
      const auto along = [&](int axis, int length) {
        const Range bounds = traceable_ ? trace.footprints[axis].bounds : Range{0, 1.0 * length};
        return static_cast<int>(std::clamp(bounds.*side, 0.0, 1.0 * length));
      };
      return std::array{start.row + along(kRowAxis, waterfall_.rows),
                        start.col + along(kColAxis, waterfall_.cols)};
    };
    return {{start.row + rows.first, start.col + cols.first},
            {rows.step, cols.step},
            {start.row, start.col},
            {start.row + waterfall_.rows, start.col + waterfall_.cols},
            bound(&Range::low),
            bound(&Range::high)};
  }

 private:
  const PipelineState& state_;
  Shape image_;
  Shape waterfall_;
  bool traceable_;  ///< Whether each of an image's samples has a place in the waterfall.
};

}  // namespace rfiscope
