// Chooses between the CUDA and the CPU back end.

#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/pipeline.h"
#include "primitives/backend.h"

namespace rfiscope {

enum class Device : std::uint8_t { automatic, cuda, cpu };
inline constexpr std::array kDevices{"auto", "cuda", "cpu"};

/// Only `automatic` falls back to the CPU if there is no usable GPU.
std::unique_ptr<Backend> make_backend(Device device, int gpu = 0);

/// Returns a sentence on why `automatic` passes over this machine's GPU, or nothing if it does not
/// or there is none. The `pipelines` that are to run may need more of CUDA than others do.
std::optional<std::string> reason_for_cpu(std::span<const Pipeline> pipelines = {}, int gpu = 0);

using BackendMaker = std::function<std::unique_ptr<Backend>()>;

inline BackendMaker backends_on(Device device) {
  return [device] { return make_backend(device); };
}

}  // namespace rfiscope
