// Quantiles of a whole waterfall, even if the batch is only a tile of it. They are exact: the tiles
// are then read until a histogram has narrowed each one down to a single value.

#pragma once

#include "stages/stage.h"

namespace rfiscope::stages {

/// Returns what is to be ranked, if not a batch's own amplitudes.
using Ranked = std::function<LazyBatch(const PipelineBatch&)>;

/// Like `LazyBatch::quantile`, without centres.
Buffer<float> whole_quantile(PipelineBatch& batch, const Quantile& quantile,
                             const Ranked& ranked = nullptr);

/// Returns the quantile of each channel of each image.
Buffer<float> channel_quantiles(PipelineBatch& batch, const Quantile& quantile);

/// Returns each image's median, and the median distance from it. Both average two middle values.
std::array<Buffer<float>, 2> medians_and_deviations(PipelineBatch& batch);

/// Returns the images' channels as images of one row each.
LazyBatch by_channel(PipelineBatch& batch);

}  // namespace rfiscope::stages
