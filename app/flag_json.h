// What `flag --json` prints, and `train --json` too.

#pragma once

#include "app/json.h"
#include "workflows/flagging.h"

namespace rfiscope {

/// The report must have its `occupancies`.
Json to_json(const FlagReport& report);

}  // namespace rfiscope
