// Creates the back end that runs jobs on the CPU, with threads and SIMD.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "primitives/backend.h"

namespace rfiscope {

/// The instruction sets that this build has kernels for and this processor runs, best first.
std::vector<std::string> cpu_instruction_sets();

/// Uses the best instruction set unless told another.
std::unique_ptr<Backend> make_cpu_backend(const std::string& instruction_set = {});

}  // namespace rfiscope
