// The SIMD loops over one row of samples, which are compiled once for each instruction set.

#pragma once

#include "primitives/channels.h"
#include "primitives/statistics.h"

namespace rfiscope::cpu {

/// Row kernels read and write whole vectors, so every row they get is padded to this many samples.
inline constexpr int kRowPadding = 16;

/// An image's amplitude operations, with their levels looked up.
struct Chain {
  int count = 0;
  std::array<AmplitudeOp::Kind, Source::kLongestChain> kinds{};
  std::array<float, Source::kLongestChain> operands{};
};

/// Consecutive stored samples of one row, with the operations still to be applied to them.
struct Row {
  const float* values = nullptr;
  const MaskBits* masks = nullptr;
  int length = 0;
  bool complex = false;
  const Chain* chain = nullptr;
};

/// A row of log amplitudes and the one above it. Index -1 is readable in both.
struct LogRow {
  const float* here = nullptr;
  const float* above = nullptr;
  int length = 0;
};

struct RowKernels {
  const char* instruction_set;
  /// Writes the samples' values, interleaved if `complex`. `scaling` may be null.
  void (*values)(const Row& row, bool complex, const Scaling* scaling, float* out);
  void (*rank_keys)(const Row& row, float centre, bool skip_zeros, float* out);
  /// Writes the log amplitudes, and each direct feature to its element of `features` if given.
  void (*logs_and_features)(const Row& row, const ChannelsJob& job, float* logs,
                            float* const* features);
  float (*log_amplitude)(float amplitude, float floor);
  void (*measure)(const LogRow& row, Extremes& extremes);
  void (*logarithmic_feature)(const LogRow& row, Feature feature, const UnitScales& scales,
                              Scaling scaling, float* out);
};

extern const RowKernels kBaselineKernels;
extern const RowKernels kAvx2Kernels;
extern const RowKernels kAvx512Kernels;

}  // namespace rfiscope::cpu
