#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cpu/complex_plan.h"
#include "primitives/fourier.h"

namespace rfiscope::cpu {

/// Transforms one line of a job's kind and length, unnormalised. Any number of threads may share
/// it.
class FourierPlan {
 public:
  /// Kept for the next job like it. Lines must be aligned as `in` and `out` are, to 64 bytes.
  static std::shared_ptr<const FourierPlan> of(const FourierJob& job, float* in, float* out);

  /// The floats that `in` and `out` must each have room for.
  static std::int64_t room_for(const FourierJob& job);

  FourierPlan(const FourierJob& job, float* in, float* out);

  /// `in` is overwritten, and either may be returned.
  float* transform(float* in, float* out) const;

 private:
  FourierKind kind_;
  int half_;  ///< Of an even real line, whose pairs of samples go as complex ones; otherwise 0.
  std::vector<float> cosines_;
  std::vector<float> sines_;
  std::optional<ComplexPlan> complex_;
  std::optional<FftwPlan> odd_real_;
};

}  // namespace rfiscope::cpu
