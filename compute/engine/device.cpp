#include "engine/device.h"

#include "core/error.h"
#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"

namespace rfiscope {

std::unique_ptr<Backend> make_backend(Device device, int gpu) {
  if (device == Device::cpu) return make_cpu_backend();
  try {
    return make_cuda_backend(gpu);
  } catch (const Error&) {
    if (device == Device::cuda) throw;
    return make_cpu_backend();
  }
}

}  // namespace rfiscope
