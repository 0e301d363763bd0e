#pragma once

#include "core/pipeline.h"
#include "fusion/flow.h"
#include "measure/histogram.h"

// What `channels` cuts off when it scales a logarithmic feature, and the keys that decide it.

namespace rfiscope {

/// "log amplitude".
std::string name_of(Feature feature);

/// What a plane's values can span. None unless it is scaled to a range.
std::optional<Range> full_range(const History& history, int plane);

/// For a plane of that range. Its end bins take the samples that are at the ends.
Histogram histogram_within(Range full);

/// The shares of such a histogram's samples that were clipped at each end. No range would hold a
/// zero amplitude, so the share of `zeros` does not count.
Range clipped_shares(Feature feature, const Histogram& histogram, double zeros);

/// L or the gradient in decades, before they are scaled and clipped. L ignores the floor.
Batch unclipped(Flow amplitudes, Feature feature, double floor);

/// The unclipped value of a zero amplitude or a flat gradient is below this, and no other is.
float least_measurable(Feature feature);

/// The unclipped values that a channels stage maps to 0 and 1. Where each image has limits of its
/// own, those of all the images taken together.
Range limits_of(const Stage& channels, Feature feature, const Histogram& unclipped);

/// Moves one of them, by its percentile if it is one. A scale by extremes becomes a fixed one.
void move_limit(Stage& channels, Feature feature, const Histogram& unclipped, bool upper,
                double to);

/// A floor that is set follows the lower limit, since it would clip what lies between them.
void fix_log_range(Stage& channels, Range range);

}  // namespace rfiscope
