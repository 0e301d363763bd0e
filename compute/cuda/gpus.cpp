#include "cuda/gpus.h"

#include "core/error.h"
#include "core/shared_library.h"
#include "cuda/gpu_scope.h"
#include "cuda/jobs.h"

namespace rfiscope {
namespace {

/// CUDA writes version 12.9 as 12090.
std::string version_text(int version) {
  return version == 0 ? "" : fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// Returns 0 if there is no driver. Asking the runtime instead would start CUDA.
int driver_version() {
  const SharedLibrary driver("libcuda.so.1");
  int version = 0;
  if (driver.found()) driver.function<int(int*)>("cuDriverGetVersion")(&version);
  return version;
}

GpuDescription describe_gpu(int gpu) {
  cudaDeviceProp device{};
  cuda::check(cudaGetDeviceProperties(&device, gpu));
  return {device.name, fmt::format("{}.{}", device.major, device.minor),
          static_cast<std::int64_t>(device.totalGlobalMem)};
}

}  // namespace

CudaSetup describe_cuda() {
  CudaSetup setup{version_text(CUDART_VERSION), RFISCOPE_CUDA_ARCHITECTURES,
                  version_text(driver_version())};
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess) return setup;
  for (int gpu = 0; gpu < gpus; ++gpu) setup.gpus.push_back(describe_gpu(gpu));
  return setup;
}

std::optional<GpuObstacle> driver_obstacle() {
  constexpr int kMajor = CUDART_VERSION / 1000;
  const int version = driver_version();
  if (version == 0) return GpuObstacle{"no NVIDIA driver is installed"};
  if (version / 1000 >= kMajor) return std::nullopt;
  return GpuObstacle{fmt::format("the NVIDIA driver supports only CUDA {}, and this build needs "
                                 "CUDA {}, which comes with driver {} or later",
                                 version_text(version), kMajor, kMajor == 12 ? 525 : 580),
                     true};
}

std::optional<GpuObstacle> gpu_obstacle(int gpu) {
  if (auto obstacle = driver_obstacle()) return obstacle;

  int gpus = 0;
  cudaError_t status = cudaGetDeviceCount(&gpus);
  // A cluster's login node has the driver but no GPU, or only a stub of the driver.
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary)
    return GpuObstacle{"no NVIDIA GPU is visible"};
  if (status == cudaSuccess) {
    const cuda::GpuScope scope(gpu % gpus);
    status = cudaSetDevice(gpu % gpus);  // Repeated, since the scope does not report a failure.
    cudaMemPool_t pool = nullptr;        // Some virtual GPUs have no pools.
    if (status == cudaSuccess) status = cudaDeviceGetDefaultMemPool(&pool, gpu % gpus);
    if (status == cudaSuccess) status = cuda::probe_kernels();
    cudaGetLastError();
  }
  if (status == cudaSuccess) return std::nullopt;
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    const GpuDescription card = describe_gpu(gpu % gpus);
    return GpuObstacle{fmt::format("this build has no code for the {}, of compute capability {}",
                                   card.name, card.compute_capability),
                       true};
  }
  return GpuObstacle{fmt::format("the NVIDIA driver reports '{}'", cudaGetErrorString(status)),
                     true};
}

}  // namespace rfiscope
