#pragma once

#include "fusion/flow.h"
#include "io/edits.h"

namespace rfiscope {

/// The flow with which a batch of a pass enters a pipeline. Its marks are edited in place. It has
/// notes if there are edits, or if it is to be `scored`.
Flow start_flow(Backend& backend, const Observation& observation,
                std::span<const WaterfallId> waterfalls, const Batch& batch, const Edits& edits,
                bool scored);

}  // namespace rfiscope
