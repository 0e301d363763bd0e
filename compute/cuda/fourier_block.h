#pragma once

#include "cuda/jobs.h"

namespace rfiscope::cuda {

/// Does the whole job in one pass over the memory and returns true, if its length allows.
bool transform_in_blocks(const Context& context, const FourierJob& job);

}  // namespace rfiscope::cuda
