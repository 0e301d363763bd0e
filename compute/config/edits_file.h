#pragma once

#include "io/edits.h"

namespace rfiscope {

/// Where the window keeps the edits of these files unless it is told otherwise: beside the first.
Path sidecar_of(const Input& input);

/// Warns of edits that cannot be meant for these files.
Edits load_edits(const Path& path, const Observation& observation,
                 std::vector<std::string>& warnings);

std::string to_yaml(const Edits& edits);

/// All at once, and to the disk, so that a crash leaves the old edits or the new.
void save_edits(const Edits& edits, const Path& path);

}  // namespace rfiscope
