// Fits the sky in pieces of waterfalls with its strongest 2-D Fourier modes, and subtracts it.

#pragma once

#include "residuals/piece_set.h"

namespace rfiscope::residuals {

/// What is known of each channel before the fit. Powers are in the samples' units.
struct SkyPrior {
  Curves sky;                     ///< The sky's power.
  Curves gain_doubts;             ///< The variance of the gain's relative error.
  Curves least_misfit;            ///< The residual power that must never count as RFI.
  std::vector<float> most_noise;  ///< A bound on each piece's noise power.
};

/// Replaces the pieces' samples, whose noise power should be near 1, by the residuals.
/// Returns a mask that is 0 at the samples that the fit believes free of RFI.
Buffer<MaskBits> subtract_sky(PieceSet& pieces, const SkyPrior& prior);

/// Returns the finished fit's likely error along an axis, as a share of the sky's amplitude. It is
/// greatest at the ends. Each of the `length` entries stands for `bin` samples.
Curve final_end_doubts(int length, int bin = 1);

}  // namespace rfiscope::residuals
