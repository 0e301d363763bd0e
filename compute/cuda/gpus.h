// What this machine and this build have of CUDA, and why a GPU may be unusable.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rfiscope {

struct GpuDescription {
  std::string name;
  std::string compute_capability;  ///< Such as "8.6".
  std::int64_t memory_bytes = 0;
};

/// Versions are such as "12.9", and empty for what is absent.
struct CudaSetup {
  std::string built_with;
  std::string built_for;  ///< CMake's list of architectures.
  std::string driver_supports;
  std::vector<GpuDescription> gpus;
};

CudaSetup describe_cuda();

struct GpuObstacle {
  std::string cause;  ///< A clause, such as "no NVIDIA driver is installed".
  /// Whether the user can be expected to want the GPU: it is there, and this build has CUDA.
  bool is_surprising = false;
};

/// Returns nothing if a driver is there that is new enough. This does not start CUDA.
std::optional<GpuObstacle> driver_obstacle();

/// Returns nothing if GPU number `gpu`, modulo their count, can run this build's kernels.
std::optional<GpuObstacle> gpu_obstacle(int gpu = 0);

/// Returns nothing if cuFFT can be loaded.
std::optional<GpuObstacle> cufft_obstacle();

}  // namespace rfiscope
