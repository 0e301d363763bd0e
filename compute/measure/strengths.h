#pragma once

#include "fusion/flow.h"

namespace rfiscope {

/// Notes a strength for each true label that has none: its distance from the background.
void measure_strengths(Flow& flow);

}  // namespace rfiscope
