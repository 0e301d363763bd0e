#pragma once

#include "cuda/jobs.h"

namespace rfiscope::cuda {

/// Lets cuFFT read the source and write the target, where rows need nothing done to them first.
/// Returns how many lines, from the first on, are then finished.
std::int64_t transform_directly(const Context& context, const FourierJob& job);

}  // namespace rfiscope::cuda
