#pragma once

#include <memory>

#include "primitives/fourier.h"

struct fftwf_plan_s;

namespace rfiscope::cpu {

/// FFTW's transform of one line, unnormalised. Any number of threads may share it.
class FftwPlan {
 public:
  /// Only a complex transform heeds `inverse`.
  FftwPlan(FourierKind kind, int length, bool inverse, float* in, float* out);

  /// Overwrites `in`. Both must be aligned as those that it was planned with.
  void transform(float* in, float* out) const;

 private:
  FourierKind kind_;
  std::shared_ptr<fftwf_plan_s> plan_;
};

}  // namespace rfiscope::cpu
