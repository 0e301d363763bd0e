#pragma once

#include "cpu/row_kernels.h"
#include "primitives/backend.h"

namespace rfiscope::cpu {

/// Below this many samples, waking the other threads costs more than it saves.
inline constexpr std::int64_t kWorthSharing = 32768;

inline bool worth_sharing(const Source& source) {
  return source.count * source.shape.samples() >= kWorthSharing;
}

void gather(const RowKernels& kernels, const GatherJob& job);
void channels(const RowKernels& kernels, const ChannelsJob& job);
void quantile(const RowKernels& kernels, const QuantileJob& job, Backend& memory);
void flag_outliers(const RowKernels& kernels, const OutlierJob& job);
void count_marks(const Source& source, MarkCounts* counts);

}  // namespace rfiscope::cpu
