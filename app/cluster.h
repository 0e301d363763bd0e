#pragma once

#include "io/dataset/header.h"

namespace rfiscope {

/// From "2/8", or for "auto" from what Slurm or MPI has put in the environment. Throws a
/// UsageError.
Shard parse_shard(const std::string& text);

/// Among the processes of a job on this machine, by which each takes a GPU; 0 outside one.
int rank_on_node();

}  // namespace rfiscope
