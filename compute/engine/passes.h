#pragma once

#include <functional>

#include "engine/memory.h"

namespace rfiscope {

/// Takes consecutive waterfalls of one layout, in whole groups, and reports on its own work. The
/// batch is in host memory, and good until the call returns.
using WaterfallSink =
    std::function<void(std::span<const WaterfallId>, const Batch&, const Progress&)>;

/// Reads all of an observation in order, in as few passes as the sizes allow.
void for_each_waterfall(Observation& observation, PassSizes sizes, const Progress& progress,
                        const WaterfallSink& sink, bool with_strengths = false);

/// The share of all stored samples that are labelled. Waterfalls of any size fit.
double flagged_fraction(Observation& observation, Memory memory, const Progress& progress);

}  // namespace rfiscope
