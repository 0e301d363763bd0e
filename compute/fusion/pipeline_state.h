// What the stages so far have done to a batch, as later stages, the plan and the window need it.

#pragma once

#include <algorithm>
#include <vector>

#include "core/axis_map.h"
#include "core/waterfall_info.h"
#include "primitives/channels.h"

namespace rfiscope {

/// Applies to all images of a batch and does not depend on their values, so a dry run can find it.
struct PipelineState {
  WaterfallInfo info;  ///< A stage clears whatever it makes untrue, such as the scans.
  AxisMeanings axes{{{kStoredLabels[0]}, {kStoredLabels[1]}, {kStoredLabels[2]}}};
  bool moved = false;     ///< The images are no longer the waterfalls, sample for sample.
  bool injected = false;  ///< Simulated RFI has been added.
  bool flagged = false;   ///< A flagger has run.
  bool scored = false;    ///< See Pipeline::scored.
  bool deformed = false;
  bool drawn = false;                   ///< The result depends on the pipeline's seed.
  const char* unlabelled_by = nullptr;  ///< The name of the last stage that cleared all labels.
  bool logarithmic = false;             ///< The amplitudes have been stretched with log10.
  bool may_drop = false;                ///< Images may have been dropped, depending on the data.
  bool may_drop_data = false;           ///< The dropped images may include some with usable data.
  std::vector<Feature> features;        ///< What each image channel holds; empty before `channels`.
  Standardization scalings;             ///< All the standardizations since `channels`, as one.

  /// Whether every axis is still the file's, and has not been Fourier transformed.
  bool has_stored_axes() const {
    return std::ranges::all_of(
        axes, [](const AxisMeaning& axis) { return axis.domain == AxisMeaning::Domain::stored; });
  }
};

}  // namespace rfiscope
