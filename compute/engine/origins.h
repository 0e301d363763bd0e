#pragma once

#include "core/coordinates.h"
#include "fusion/flow.h"
#include "io/dataset/origin.h"
#include "io/group.h"

namespace rfiscope {

/// For the axes of a group's images, before any view.
std::vector<Coordinates> coordinates_of(const Group& group, const AxisMeanings& meanings);

/// For a waterfall whose first sample counts as `corner`.
Placing placing_of(const Flow& flow, const Trace& trace, Point corner, Shape waterfall);

/// What a dataset records of image `image` of a flow. `axes` are the dataset's.
Origin origin_of(const Group& group, int pol, const Flow& flow, int image,
                 std::span<const Coordinates> axes);

}  // namespace rfiscope
