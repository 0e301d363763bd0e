// Checks, before anything is read, that a pipeline fits in the host's and the GPU's memory.

#pragma once

#include "engine/plan.h"
#include "observation/memory_budget.h"

namespace rfiscope {

/// Returns how much may be read at once and whether in tiles, and sets the back end's batch size to
/// suit. If a group cannot be read and put through the pipeline, it throws an Error that says how
/// to select less. `images_held` counts the copies of a finished image that the caller keeps on the
/// host. If it keeps any, it needs whole images or patches, and has no use for tiles.
PassSizes plan_memory(const Observation& observation, const Pipeline& pipeline, Backend& backend,
                      Memory memory, int images_held = 0);

}  // namespace rfiscope
