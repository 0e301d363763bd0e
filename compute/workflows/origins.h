// Works out where each exported image came from, for the dataset's records.

#pragma once

#include "core/coordinates.h"
#include "dataset/origin.h"
#include "fusion/pipeline_batch.h"
#include "observation/waterfall_group.h"

namespace rfiscope {

/// Returns the coordinates of each axis of a group's images, before any view is applied.
std::vector<Coordinates> coordinates_of(const WaterfallGroup& group, const AxisMeanings& meanings);

/// Returns an image's lowest channel and time in its waterfall. On an axis that a stage has mixed
/// or transformed, the index is into that stage's output.
Point corner_of(const PipelineBatch& batch, const ImageTrace& trace, Shape waterfall);

/// `corner` is the channel and time index of the waterfall's first sample.
ImagePlacement placing_of(const PipelineBatch& batch, const ImageTrace& trace, Point corner,
                          Shape waterfall);

/// `image` is an index into the batch, and `axes` are the dataset's.
Origin origin_of(const WaterfallGroup& group, int pol, const PipelineBatch& batch, int image,
                 std::span<const Coordinates> axes);

}  // namespace rfiscope
