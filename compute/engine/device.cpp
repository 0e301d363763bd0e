#include "engine/device.h"

#include "core/error.h"
#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"
#include "cuda/gpus.h"
#include "stages/roles.h"

namespace rfiscope {

std::unique_ptr<Backend> make_backend(Device device, int gpu) {
  if (device == Device::cpu || (device == Device::automatic && gpu_obstacle(gpu)))
    return make_cpu_backend();
  return make_cuda_backend(gpu);
}

GpuNeeds gpu_needs_of(const Pipeline& pipeline) {
  return takes_ffts(pipeline) ? GpuNeeds::ffts_too : GpuNeeds::kernels;
}

std::optional<std::string> reason_for_cpu(GpuNeeds needs, int gpu) {
  std::optional<GpuObstacle> obstacle = gpu_obstacle(gpu);
  if (!obstacle && needs == GpuNeeds::ffts_too) obstacle = cufft_obstacle();
  if (!obstacle || !obstacle->is_surprising) return std::nullopt;
  return fmt::format("The CPU does the work, since {}.", obstacle->cause);
}

}  // namespace rfiscope
