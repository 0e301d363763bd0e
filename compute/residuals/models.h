// The two models of data without RFI: one for visibilities, and one for total power.

#pragma once

#include "residuals/piece_set.h"

namespace rfiscope::residuals {

/// A channel with no more than this share free of RFI takes its neighbours' noise.
inline constexpr float kLeastCleanShare = 0.125F;

/// Wide steady RFI raises the logarithm of the power by at least this. A receiver's own steps are
/// less.
inline constexpr float kLeastPlateau = 0.6F;

/// What turns each channel of fitted pieces into units of the noise. See PieceResiduals.
struct Whitening {
  Curves offsets;
  Curves sigmas;
  Curves sky;
  Curves drifts;
  /// The logarithm of each piece's typical noise power before the fit; NaN if it is not known.
  std::vector<float> loudness;
};

/// Replaces the samples by residuals, if they are a bandpass times (sky + complex noise).
Whitening fit_visibilities(PieceSet& pieces);

/// The same for autocorrelations and filterbanks, which have a level in each channel, a gain at
/// each time, a sky that drifts, and real noise in proportion to the level.
Whitening fit_total_power(PieceSet& pieces);

/// Returns the residuals' noise power in each channel, from the channels' own `powers`.
Curve residual_noise(const PieceSet& pieces, const Curve& powers);

/// Returns the slow changes of the residuals' sigma over time, as factors near 1.
Curves noise_drifts(const PieceSet& pieces, const MaskBits* outliers);

}  // namespace rfiscope::residuals
