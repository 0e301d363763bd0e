// Stands in for the CUDA back end in a build without nvcc.

#include "core/error.h"
#include "cuda/cuda_backend.h"
#include "cuda/gpus.h"

namespace rfiscope {

CudaSetup describe_cuda() {
  return {};
}

std::optional<GpuObstacle> driver_obstacle() {
  return GpuObstacle{"rfiscope was built without CUDA"};
}

std::optional<GpuObstacle> gpu_obstacle(int /*gpu*/) {
  return driver_obstacle();
}

std::optional<GpuObstacle> cufft_obstacle() {
  return gpu_obstacle();
}

std::unique_ptr<Backend> make_cuda_backend(int /*gpu*/, std::optional<void*> /*stream*/) {
  throw Error("CUDA cannot be used because rfiscope was built without nvcc; use --device cpu.");
}

}  // namespace rfiscope
