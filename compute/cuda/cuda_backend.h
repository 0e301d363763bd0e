#pragma once

#include <memory>

#include "primitives/backend.h"

namespace rfiscope {

/// Computes on the first visible GPU, or throws an Error that says why it cannot.
std::unique_ptr<Backend> make_cuda_backend();

}  // namespace rfiscope
