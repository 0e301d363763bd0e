#include <algorithm>
#include <numbers>

#include "residuals/models.h"
#include "residuals/sky_fit.h"

namespace rfiscope::residuals {
namespace {

/// Means are taken of samples clipped to so many sigma, which suits data of few bits as well.
constexpr float kClipSigma = 2.5F;
/// A steady line stands above its neighbours by this many times the bandpass's roughness,
constexpr float kLineLimit = 6;
/// and by this share of their level.
constexpr float kLeastLineShare = 0.02F;

/// Each channel's level and noise.
struct Levels {
  Curve levels;
  Curve inverse_sigmas;
  std::vector<bool> steady;  ///< The channels of steady RFI. Their level is their neighbours'.
};

Levels separate_steady_lines(const PieceSet& pieces, Curve levels, const Curve& sigmas) {
  constexpr int kNeighbours = 15;
  constexpr float kLeastNoiseShare = 1e-6F;
  const int channels = pieces.channels();
  const Curve usual_sigmas = running_median(sigmas, pieces.width());
  const auto size_of = [&](int i) { return std::max(std::abs(levels[i]), usual_sigmas[i]); };
  std::vector<bool> steady = find_plateaus(logarithms(curve_of(channels, size_of)), kLeastPlateau);
  const Curve calm = curve_of(channels, [&](int i) { return steady[i] ? NAN : levels[i]; });
  const Curve base = running_median(calm, std::min(kNeighbours, pieces.width()));
  const Curve rough = roughness(calm, pieces.width());
  // By the radiometer equation, the noise is in proportion to the level.
  const Curve shares = running_median(
      curve_of(channels, [&](int i) { return steady[i] ? NAN : sigmas[i] / size_of(i); }),
      pieces.width());

  const float root_times = std::sqrt(static_cast<float>(pieces.times()));
  Curve inverse_sigmas(channels);
  for (int i = 0; i < channels; ++i) {
    const float error = std::max(rough[i], usual_sigmas[i] / root_times);
    if (levels[i] - base[i] > std::max(kLineLimit * error, kLeastLineShare * std::abs(base[i])))
      steady[i] = true;
    if (steady[i] || std::isnan(levels[i])) levels[i] = base[i];
    const float sigma = std::fmax(shares[i], kLeastNoiseShare) * size_of(i);
    inverse_sigmas[i] = 1 / sigma;
    // One time cannot tell its noise from the bandpass, so only steady lines may stand out.
    if (pieces.times() == 1 && !steady[i])
      levels[i] -= std::clamp(levels[i] - base[i], -1.5F * sigma, 1.5F * sigma);
  }
  return {levels, inverse_sigmas, steady};
}

Curves filled(const PieceSet& pieces, int length, float value) {
  return {static_cast<std::size_t>(pieces.count()), Curve(length, value)};
}

void subtract_levels(PieceSet& pieces) {
  const int channels = pieces.channels();
  const Curves noise =
      pieces.times() > 1 ? pieces.noise_powers(true, 1) : pieces.noise_powers(false, 2);
  // A channel that never changes tells nothing of the noise.
  const Curves sigmas = pieces.curves([&](int piece) {
    return curve_of(channels,
                    [&](int i) { return noise[piece][i] > 0 ? std::sqrt(noise[piece][i]) : NAN; });
  });
  const Curves reaches = pieces.curves([&](int piece) {
    const Curve usual = running_median(sigmas[piece], pieces.width());
    return curve_of(channels,
                    [&](int i) { return kClipSigma * std::fmax(usual[i], sigmas[piece][i]); });
  });
  Curves levels = pieces.clipped_means(pieces.each_channel(), pieces.planes().states, reaches);
  Curves scales(pieces.count());
  std::vector<std::vector<bool>> steady(pieces.count());
  pieces.for_each([&](int piece) {
    Levels own = separate_steady_lines(pieces, levels[piece], sigmas[piece]);
    levels[piece] = std::move(own.levels);
    scales[piece] = std::move(own.inverse_sigmas);
    steady[piece] = std::move(own.steady);
  });
  pieces.flatten(levels, scales, steady, {});
}

void subtract_gains(PieceSet& pieces) {
  // The mean of fewer channels would take away their own noise, and their RFI.
  constexpr int kFewestChannels = 8;
  if (pieces.channels() < kFewestChannels) return;
  const Curves means = pieces.clipped_means(pieces.each_time(), pieces.planes().states,
                                            filled(pieces, pieces.times(), kClipSigma));
  pieces.flatten({}, filled(pieces, pieces.channels(), 1), {},
                 pieces.curves([&](int piece) { return without_bursts(means[piece]); }));
}

}  // namespace

Whitening fit_total_power(PieceSet& pieces) {
  constexpr float kLeastVariance = 0.25F;
  const int channels = pieces.channels();
  subtract_levels(pieces);
  subtract_gains(pieces);

  const Curves drifting = pieces.mean_powers(pieces.powers(pieces.planes().states));
  const Curves sky = pieces.curves([&](int piece) {
    const Curve usual = running_median(drifting[piece], pieces.width());
    return curve_of(channels, [&](int i) { return std::max(0.F, usual[i] - 1); });
  });
  const Buffer<MaskBits> outliers =
      subtract_sky(pieces, {sky, filled(pieces, channels, 0), filled(pieces, channels, 1),
                            std::vector<float>(pieces.count(), 1)});

  // RFI has biased the first levels, and can be left out now.
  const Curves offsets = pieces.clipped_means(pieces.each_channel(), outliers.get(),
                                              filled(pieces, channels, kClipSigma));
  const Curves left = pieces.mean_powers(pieces.powers(outliers.get()), kLeastCleanShare);
  Whitening whitening{offsets,
                      {},
                      pieces.curves([&](int piece) { return square_roots(sky[piece]); }),
                      noise_drifts(pieces, outliers.get()),
                      std::vector<float>(pieces.count(), NAN)};
  whitening.sigmas = pieces.curves([&](int piece) {
    Curve& own = whitening.offsets[piece];
    for (int i = 0; i < channels; ++i) {
      if (std::isnan(left[piece][i]) || pieces.times() == 1) own[i] = 0;
    }
    const Curve noise = residual_noise(
        pieces, curve_of(channels, [&](int i) { return left[piece][i] - own[i] * own[i]; }));
    return curve_of(channels, [&](int i) {
      return std::isnan(noise[i]) ? 1 : std::sqrt(std::max(noise[i], kLeastVariance));
    });
  });
  return whitening;
}

}  // namespace rfiscope::residuals
