#pragma once

#include <string>

#include "core/pipeline.h"

namespace rfiscope {

/// Carries out one `--set`, such as "deform.rotate.angle=10" or "patches.size=64,32".
void apply_setting(Pipeline& pipeline, const std::string& setting);

}  // namespace rfiscope
