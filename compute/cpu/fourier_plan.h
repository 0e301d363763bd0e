#pragma once

#include <memory>
#include <vector>

#include "primitives/fourier.h"

struct fftwf_plan_s;

namespace rfiscope::cpu {

/// Transforms one line of a job's kind and length, unnormalised. Any number of threads may share
/// it.
class FourierPlan {
 public:
  /// Kept for the next job like it. Lines must be aligned as `in` and `out` are, to 64 bytes.
  static std::shared_ptr<const FourierPlan> of(const FourierJob& job, float* in, float* out);

  FourierPlan(const FourierJob& job, float* in, float* out);
  FourierPlan(const FourierPlan&) = delete;
  FourierPlan& operator=(const FourierPlan&) = delete;
  ~FourierPlan();

  /// Each has room for twice the length, in floats. `in` is overwritten, and either may be
  /// returned.
  float* transform(float* in, float* out) const;

 private:
  FourierKind kind_;
  int half_;  ///< Of an even real line, whose pairs of samples go as complex ones; otherwise 0.
  std::vector<float> cosines_;
  std::vector<float> sines_;
  fftwf_plan_s* plan_ = nullptr;
};

}  // namespace rfiscope::cpu
