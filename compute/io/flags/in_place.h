#pragma once

// The only code that writes to an observation.

#include "io/flags/spool.h"

namespace rfiscope {

/// Throws an Error unless every file's flags can be rewritten, and kept first.
void require_updatable(Observation& observation);

/// Keeps each file's flags, and then replaces those of the selection.
void update_flags(Observation& observation, const Spool& spool, const Progress& progress);

/// Brings back the flags that were kept last, and returns how many older backups remain.
int restore_flags(const Path& file, const FormatOptions& format, const Progress& progress);

}  // namespace rfiscope
