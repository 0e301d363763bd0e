#pragma once

#include <functional>

#include "io/observation.h"

namespace rfiscope {

inline constexpr std::int64_t kDefaultPassBytes = std::int64_t{1} << 30U;

/// Takes consecutive waterfalls of one layout, in whole groups, and reports on its own work.
using WaterfallSink =
    std::function<void(std::span<const WaterfallId>, std::span<const Image>, const Progress&)>;

/// Reads all of an observation in order, in as few passes as `pass_bytes` of memory allow.
void for_each_waterfall(Observation& observation, std::int64_t pass_bytes, const Progress& progress,
                        const WaterfallSink& sink);

/// The share of all stored samples that the files flag.
double flagged_fraction(Observation& observation, const Progress& progress);

}  // namespace rfiscope
