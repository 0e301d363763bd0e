// The residuals of waterfalls: what is left of them without the sky, in units of the noise.

#pragma once

#include "fusion/pipeline_batch.h"
#include "primitives/grid.h"
#include "primitives/level.h"

namespace rfiscope::residuals {

/// Whether labelled samples take part in the fit like any others.
enum class Labelled : bool { fitted, left_out };

/// Returns the residuals, in the images' layout and with their labels. Missing data are invalid.
Batch whiten(PipelineBatch& batch, Labelled labelled);

/// Residuals as a flagger needs them.
struct ResidualLevels {
  Grid grid;                        ///< As (image, time, channel).
  Buffer<Level> levels;             ///< A sample that is missing or left out has kNoLevel.
  std::vector<bool> total_power;    ///< For each image. The others' levels are powers.
  std::vector<std::uint64_t> keys;  ///< Each image's key in a FitCache.

  Buffer<Level> of(int image) const { return tail(levels, grid.at(image, {})); }
};

/// Fits only the images that neither the batch's own cache holds nor `known`, which is on the host.
/// It must not be called in a dry run.
ResidualLevels residual_levels(PipelineBatch& batch, Labelled labelled,
                               const FitCache* known = nullptr);

/// The memory that fitting and flagging an image of this shape takes.
std::int64_t scratch_bytes(Shape shape);

}  // namespace rfiscope::residuals
