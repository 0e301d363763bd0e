// Fits the ranges of `channels`, and the mean and std of `standardize`, to the data.

#pragma once

#include "engine/memory_plan.h"
#include "engine/tiles.h"
#include "observation/edits.h"

namespace rfiscope {

struct Fit {
  Pipeline pipeline;
  std::string summary;
};

/// Whether a fit sets the ranges of `channels` too, or only the mean and std of `standardize`.
enum class FitRanges : bool { renewed, kept };

/// Makes the fixed ranges hold nearly all non-zero samples, and then fits `standardize`, which is
/// added if it is missing. `data` describes the data in the summary.
Fit fit_pipeline(Pipeline pipeline, const PipelineRunner& runner, const std::string& data,
                 const Progress& progress, FitRanges ranges = FitRanges::renewed);

/// Uses all of a small observation, or baselines spread over a large one.
Fit fit_to_observation(Observation& observation, const Pipeline& pipeline, Backend& backend,
                       Memory memory, const Edits& edits, const Progress& progress,
                       FitRanges ranges = FitRanges::renewed);

}  // namespace rfiscope
