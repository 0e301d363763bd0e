// Works out where each exported image came from, for the dataset's records.

#pragma once

#include "core/coordinates.h"
#include "dataset/origin.h"
#include "fusion/pipeline_batch.h"
#include "observation/waterfall_group.h"

namespace rfiscope {

/// Returns the coordinates of each axis of a group's images, before any view is applied.
std::vector<Coordinates> coordinates_of(const WaterfallGroup& group, const AxisMeanings& meanings);

/// `image` is an index into the batch, and `axes` are the dataset's.
Origin origin_of(const WaterfallGroup& group, int pol, const PipelineBatch& batch, int image,
                 std::span<const Coordinates> axes);

}  // namespace rfiscope
