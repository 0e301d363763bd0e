#pragma once

#include <memory>

#include "primitives/backend.h"

namespace rfiscope {

enum class Device : std::uint8_t { automatic, cuda, cpu };

/// Only `automatic` settles for the CPU where there is no usable GPU.
std::unique_ptr<Backend> make_backend(Device device, int gpu = 0);

}  // namespace rfiscope
