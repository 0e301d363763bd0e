#include "stages/stages.h"

#include <array>

namespace rfiscope {

std::span<const Declaration* const> all_stages() {
  static const std::array declarations = {
      &stages::amplitude(), &stages::normalize(),   &stages::stretch(), &stages::flag_mad(),
      &stages::deform(),    &stages::channels(),    &stages::patches(), &stages::keep(),
      &stages::augment(),   &stages::standardize(),
  };
  return declarations;
}

void stages::require_amplitudes(const Flow& flow) {
  if (!flow.history().features.empty()) {
    throw Error("it works on amplitudes, which channels has replaced; move it before channels.");
  }
}

Shape stages::checked_shape(double rows, double cols) {
  constexpr double kMostSamples = 0x1p30;
  if (rows * cols > kMostSamples) {
    throw Error("its images would be {:.0f} x {:.0f}, and one may have {:.0f} samples at most.",
                rows, cols, kMostSamples);
  }
  return {static_cast<int>(rows), static_cast<int>(cols)};
}

}  // namespace rfiscope
