// Chooses between the CUDA and the CPU back end.

#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>

#include "core/pipeline.h"
#include "observation/waterfall_group.h"
#include "primitives/backend.h"

namespace rfiscope {

enum class Device : std::uint8_t { automatic, cuda, cpu };
inline constexpr std::array kDevices{"auto", "cuda", "cpu"};

/// What `automatic` needs to know about a job. The default describes the window, which takes FFTs
/// and runs indefinitely.
struct Demand {
  bool ffts = true;  ///< Whatever shows or judges a residual takes FFTs, as some stages do.
  /// Roughly how much longer the job takes on one CPU thread than on a GPU.
  double cpu_seconds = INFINITY;

  /// For running a pipeline on these groups.
  static Demand of_pipeline(const Pipeline& pipeline, std::span<const WaterfallGroup> groups);
  /// For fitting the sky to so many samples.
  static Demand of_residuals(std::int64_t samples);

  /// Whether this many threads would be done before a GPU had started and caught up.
  bool is_small(int threads) const;
};

struct DeviceChoice {
  Device device = Device::cpu;  ///< Never `automatic`.
  /// A sentence, if `automatic` has passed over a GPU that the user would expect it to take.
  std::optional<std::string> warning;
};

/// Starts CUDA only if the job may go to the GPU.
DeviceChoice choose_device(Device asked, const Demand& demand = {}, int gpu = 0);

/// Throws an Error if `device` is `cuda` and there is no usable GPU.
std::unique_ptr<Backend> make_backend(Device device, int gpu = 0);

using BackendMaker = std::function<std::unique_ptr<Backend>()>;

inline BackendMaker backends_on(Device device) {
  return [device] { return make_backend(device); };
}

}  // namespace rfiscope
