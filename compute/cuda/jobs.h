// The GPU's entry point for each job, and the helpers that their launches share.

#pragma once

#include <cuda_runtime_api.h>

#include <map>

#include "primitives/all_jobs.h"

namespace rfiscope::cuda {

/// A sector is the smallest transfer to or from the GPU's memory.
inline constexpr int kSectorBytes = 32;
inline constexpr int kSectorFloats = kSectorBytes / sizeof(float);

/// Throws a GpuError unless the call succeeded, or a plain Error if it only lacked memory.
void check(cudaError_t status);

struct Context {
  Backend& memory;
  cudaStream_t stream;
  int multiprocessors;
  int shared_bytes;  ///< The most that a block may ask for.
  /// What `allow_shared_memory` has returned for each kernel, since asking CUDA delays every
  /// launch.
  std::map<const void*, int>& allowed_bytes;

  /// The limit for two blocks per multiprocessor, so that one works while the other waits.
  int shared_bytes_of_two() const { return shared_bytes / 2 - kReservedBytes; }

  static constexpr int kReservedBytes = 1024;  ///< Shared memory that CUDA reserves per block.
};

/// Allows a kernel all the shared memory that its static variables leave, and returns the bytes.
template <class Kernel>
int allow_shared_memory(const Context& context, Kernel kernel) {
  const auto* function = reinterpret_cast<const void*>(kernel);
  if (const auto known = context.allowed_bytes.find(function); known != context.allowed_bytes.end())
    return known->second;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, function));
  const int room = context.shared_bytes - static_cast<int>(attributes.sharedSizeBytes);
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, room));
  return context.allowed_bytes[function] = room;
}

/// Whether this build holds code that the current GPU can run.
cudaError_t probe_kernels();

void launch(const Context& context, const GatherJob& job);
void launch(const Context& context, const ChannelsJob& job);
void launch(const Context& context, const WarpedChannelsJob& job);
void launch(const Context& context, const QuantileJob& job);
void launch(const Context& context, const OutlierJob& job);
void launch(const Context& context, const CountJob& job);
void launch(const Context& context, const BlankJob& job);
void launch(const Context& context, const WarpJob& job);
void launch(const Context& context, const NoiseJob& job);
void launch(const Context& context, const SmoothJob& job);
void launch(const Context& context, const RescaleJob& job);
void launch(const Context& context, const BlockJob& job);
void launch(const Context& context, const FilterJob& job);
void launch(const Context& context, const FourierJob& job);
void launch(const Context& context, const PasteJob& job);
void launch(const Context& context, const TexelJob& job);
void launch(const Context& context, const SumThresholdJob& job);
void launch(const Context& context, const LinePowerJob& job);
void launch(const Context& context, const GrowJob& job);
void launch(const Context& context, const TallyJob& job);
void launch(const Context& context, const SumJob& job);
void launch(const Context& context, const HistogramJob& job);
void launch(const Context& context, const LineMediansJob& job);
void launch(const Context& context, const TrimmedSumsJob& job);
void launch(const Context& context, const StepSumsJob& job);
void launch(const Context& context, const RunsJob& job);
void launch(const Context& context, const TransformLinesJob& job);
void launch_grid_job(const Context& context, AnyJob job);

}  // namespace rfiscope::cuda
