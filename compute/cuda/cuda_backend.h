// Creates the back end that runs jobs on an NVIDIA GPU.

#pragma once

#include <memory>
#include <optional>

#include "primitives/backend.h"

namespace rfiscope {

/// Uses GPU number `gpu`, modulo their count, or throws an Error. Given another library's `stream`,
/// jobs run in order with that library's work.
std::unique_ptr<Backend> make_cuda_backend(int gpu = 0, std::optional<void*> stream = {});

}  // namespace rfiscope
