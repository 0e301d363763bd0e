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

/// What a job asks of a GPU. Whatever shows or judges a residual takes FFTs, as some stages do.
enum class GpuNeeds : bool { kernels, ffts_too };

GpuNeeds gpu_needs_of(const Pipeline& pipeline);

/// Returns a sentence on why this machine's GPU cannot do a job, or nothing if it can or there is
/// no GPU to speak of.
std::optional<std::string> reason_for_cpu(GpuNeeds needs, int gpu = 0);

using BackendMaker = std::function<std::unique_ptr<Backend>()>;

inline BackendMaker backends_on(Device device) {
  return [device] { return make_backend(device); };
}

}  // namespace rfiscope
