// The two methods of flag_sumthreshold. Each returns masks in which kLabelled marks what it found.

#pragma once

#include "stages/stage.h"

namespace rfiscope::stages {

Buffer<MaskBits> find_in_amplitudes(const Stage& stage, PipelineBatch& batch);

struct FoundLabels {
  Buffer<MaskBits> labels;
  /// For a score: what is found without the help of earlier labels. Null if that is the same.
  Buffer<MaskBits> unaided;
};

FoundLabels find_in_residuals(const Stage& stage, PipelineBatch& batch);

/// The first pass of `find_in_residuals`.
std::any pool_baselines(const Stage& stage, const StageInputs& inputs);

}  // namespace rfiscope::stages
