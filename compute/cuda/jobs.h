#pragma once

#include <cuda_runtime_api.h>

#include "primitives/backend.h"

namespace rfiscope::cuda {

/// Throws a GpuError unless the call succeeded, or a plain Error if it only lacked memory.
void check(cudaError_t status);

/// Where a job runs.
struct Context {
  Backend& memory;
  cudaStream_t stream;
  int multiprocessors;
  int shared_bytes;  ///< The most that a block may ask for.
};

/// Whether this build holds code that the current GPU can run.
cudaError_t probe_kernels();

void launch(const Context& context, const GatherJob& job);
void launch(const Context& context, const ChannelsJob& job);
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
void launch(const Context& context, const HistogramJob& job);
void launch(const Context& context, const GridJob& job);

}  // namespace rfiscope::cuda
