#include "engine/device.h"

#include <algorithm>

#include "core/threads.h"
#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"
#include "cuda/gpus.h"
#include "engine/plan.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

// These are fitted to whole commands; see "Small jobs" in docs/performance.md.
constexpr double kCudaStartSeconds = 0.45;
constexpr double kCufftStartSeconds = 0.4;
constexpr double kSecondsPerSample = 14e-9;
constexpr double kSecondsPerFittedSample = 200e-9;

/// How many samples the pipeline makes of each one that it reads, and at least 1.
double growth_of(const Pipeline& pipeline, const WaterfallGroup& group) {
  try {
    const Layout layout = group.image_layout();
    const Plan plan = plan_waterfall(pipeline, layout, layout.shape, group.info());
    return std::max(1.0, static_cast<double>(plan.images) *
                             static_cast<double>(plan.layouts.front().samples()) /
                             static_cast<double>(layout.samples()));
  } catch (const Error&) {
    return 1;  // The job itself reports what is wrong, if it matters.
  }
}

}  // namespace

Demand Demand::of_pipeline(const Pipeline& pipeline, std::span<const WaterfallGroup> groups) {
  const std::int64_t samples = samples_of(groups);
  Demand demand{takes_ffts(pipeline),
                needs_weights(pipeline) ? of_residuals(samples).cpu_seconds : 0};
  demand.cpu_seconds +=
      kSecondsPerSample * static_cast<double>(samples) * growth_of(pipeline, groups.front());
  return demand;
}

Demand Demand::of_residuals(std::int64_t samples) {
  return {true, kSecondsPerFittedSample * static_cast<double>(samples)};
}

bool Demand::is_small(int threads) const {
  return cpu_seconds / threads < kCudaStartSeconds + (ffts ? kCufftStartSeconds : 0);
}

DeviceChoice choose_device(Device asked, const Demand& demand, int gpu) {
  if (asked != Device::automatic) return {asked};
  // Even a small job tells of an old driver, since users try a new installation on small files.
  std::optional<GpuObstacle> obstacle = driver_obstacle();
  if (!obstacle && demand.is_small(thread_count())) return {};
  if (!obstacle) obstacle = gpu_obstacle(gpu);
  if (!obstacle && demand.ffts) obstacle = cufft_obstacle();
  if (!obstacle) return {Device::cuda};
  if (!obstacle->is_surprising) return {};
  return {Device::cpu, fmt::format("The CPU does the work, since {}.", obstacle->cause)};
}

std::unique_ptr<Backend> make_backend(Device device, int gpu) {
  return choose_device(device, {}, gpu).device == Device::cuda ? make_cuda_backend(gpu)
                                                               : make_cpu_backend();
}

}  // namespace rfiscope
