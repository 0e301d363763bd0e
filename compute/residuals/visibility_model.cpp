#include <algorithm>

#include "residuals/models.h"
#include "residuals/sky_fit.h"

namespace rfiscope::residuals {
namespace {

/// Hanning smoothing leaves a sixth of the noise in the differences along the band.
constexpr float kMostHiddenNoise = 8;
/// The least noise power that is assumed, as a share of the data's, since some data have none.
constexpr float kLeastNoiseShare = 1e-7F;
/// A residual below this share of the sky's amplitude is within the fit's error.
constexpr float kLeastDoubt = 0.002F;
/// Where the bandpass is steep, the gain is in doubt by this many channels of its slope.
constexpr float kSlopeDoubt = 0.5F;
/// The residual power that never counts as RFI, as a share of the first estimate of the noise.
constexpr float kLeastMisfit = 0.3F;
/// The sky's roughness from channel to channel counts this many times as misfit.
constexpr float kRoughnessFactor = 10;

Curve gaussian_smoothed(const Curve& curve) {
  // A sigma of two entries.
  constexpr std::array kWeights{0.2042F, 0.1802F, 0.1238F, 0.0663F, 0.0276F};
  const auto last = static_cast<int>(curve.size()) - 1;
  return curve_of(last + 1, [&](int i) {
    float sum = curve[i];
    for (int step = 1; step < std::ssize(kWeights); ++step) {
      sum += kWeights[step] *
             (curve[std::max(i - step, 0)] + curve[std::min(i + step, last)] - 2 * curve[i]);
    }
    return sum;
  });
}

/// Returns the variance of the gain's relative error, from the logarithm of the noise power.
Curve gain_doubts_of(const Curve& level, int bin) {
  const int reach = divide_up(3, bin);
  const auto last = static_cast<int>(level.size()) - 1;
  const Curve slopes = curve_of(last + 1, [&](int i) {
    return std::abs(level[std::min(i + 1, last)] - level[std::max(i - 1, 0)]) /
           static_cast<float>(4 * bin);
  });
  return curve_of(last + 1, [&](int i) {
    const float doubt =
        kSlopeDoubt * *std::max_element(slopes.begin() + std::max(i - reach, 0),
                                        slopes.begin() + std::min(i + reach, last) + 1);
    return doubt * doubt;
  });
}

bool is_known(const Curve& curve) {
  return std::ranges::any_of(curve, [](float value) { return std::isfinite(value); });
}

/// Marks a few channels amid missing ones, if they are far louder than the nearest data. Where a
/// correlator rounds a band's edge to zero, only transmitters are left, and they tell no noise.
void mark_loud_islands(const Curve& log_powers, std::vector<bool>& marks) {
  constexpr int kWidest = 3;
  constexpr int kNeighbours = 5;
  const float least_excess = std::log(100.F);
  std::vector<int> known;
  for (int i = 0; i < std::ssize(log_powers); ++i) {
    if (std::isfinite(log_powers[i])) known.push_back(i);
  }
  const auto count = static_cast<int>(known.size());
  for (int first = 0, end = 1; first < count; first = end++) {
    while (end < count && known[end] == known[end - 1] + 1) ++end;
    if (end - first > kWidest) continue;
    const Span near = Span{first - kNeighbours, end - first + 2 * kNeighbours}.within({0, count});
    const float usual = median(curve_of(near.count, [&](int k) {
      return near.first + k >= first && near.first + k < end ? NAN
                                                             : log_powers[known[near.first + k]];
    }));
    for (int i = first; i < end; ++i) {
      if (log_powers[known[i]] - usual > least_excess) marks[known[i]] = true;
    }
  }
}

/// The logarithms of a piece's powers in each channel.
struct LogPowers {
  Curve total;
  Curve time_noise;     ///< From differences along time.
  Curve channel_noise;  ///< From differences along the band.

  /// Whether the differences along time tell the noise. Fast fringes leak into them.
  bool trusts_time() const {
    const auto bins = static_cast<int>(total.size());
    const float excess =
        median(curve_of(bins, [&](int i) { return time_noise[i] - channel_noise[i]; }));
    return is_known(time_noise) && !(excess > std::log(kMostHiddenNoise));
  }
};

/// What is known of a piece's bandpass before the sky is fitted.
struct Bandpass {
  std::vector<bool> plateaus;  ///< The channels of wide steady RFI, which the curves bridge.
  Curve gains;                 ///< Smooth, so that multiplying by them keeps the sky's modes few.
  Curve noise;                 ///< The noise power that the gains leave, where it exceeds 1.
  Curve sky;
  Curve gain_doubts;
  Curve least_misfit;
  float most_noise = 1;
  float loudness = NAN;
};

Bandpass measure_bandpass(const PieceSet& pieces, LogPowers powers) {
  constexpr float kSmoothSky = 1.2F;
  const int bins = pieces.bins();
  const int smoothing = pieces.bin() > 1 ? 3 : 9;
  const bool trusts_time = powers.trusts_time();
  Curve noise = trusts_time                      ? powers.time_noise
                : is_known(powers.channel_noise) ? powers.channel_noise
                                                 : powers.total;
  Bandpass bandpass{find_plateaus(noise, kLeastPlateau, smoothing)};
  mark_loud_islands(powers.total, bandpass.plateaus);
  const std::vector<bool> steady_phase = find_plateaus(powers.total, kLeastPlateau, smoothing);
  for (int i = 0; i < bins; ++i) {
    if (steady_phase[i]) bandpass.plateaus[i] = true;
    if (bandpass.plateaus[i]) noise[i] = powers.total[i] = powers.channel_noise[i] = NAN;
  }
  const Curve total = running_median(powers.total, pieces.width());
  const Curve bends = running_median(powers.channel_noise, pieces.width());
  noise = running_median(noise, pieces.width());
  const float least_share = std::log(kLeastNoiseShare);
  for (int i = 0; i < bins; ++i) noise[i] = std::fmax(noise[i], total[i] + least_share);
  const Curve level = gaussian_smoothed(noise);

  bandpass.gains = curve_of(bins, [&](int i) { return std::exp(-level[i] / 2); });
  bandpass.noise = curve_of(
      bins, [&](int i) { return noise[i] > level[i] ? std::exp(noise[i] - level[i]) : 1; });
  bandpass.sky =
      curve_of(bins, [&](int i) { return std::max(0.F, std::exp(total[i] - level[i]) - 1); });
  bandpass.gain_doubts = gain_doubts_of(level, pieces.bin());
  bandpass.least_misfit = curve_of(bins, [&](int i) {
    const float rough = std::max(0.F, std::exp(bends[i] - level[i]) - kSmoothSky);
    return kLeastMisfit + kRoughnessFactor * rough;
  });
  bandpass.most_noise = trusts_time ? 1 : kMostHiddenNoise;
  bandpass.loudness = median(level);
  return bandpass;
}

}  // namespace

Whitening fit_visibilities(PieceSet& pieces) {
  constexpr int kFewestTimes = 4;
  const int bins = pieces.bins();
  const Curves total = pieces.mean_powers({pieces.planes().samples, pieces.planes().states});
  const Curves along_band = pieces.noise_powers(false, 2);
  const Curves along_time = pieces.times() >= kFewestTimes
                                ? pieces.noise_powers(true, 2)
                                : Curves(pieces.count(), Curve(bins, NAN));
  std::vector<Bandpass> bandpasses(pieces.count());
  pieces.for_each([&](int piece) {
    bandpasses[piece] = measure_bandpass(
        pieces,
        {logarithms(total[piece]), logarithms(along_time[piece]), logarithms(along_band[piece])});
  });
  const auto each = [&]<class Member>(Member Bandpass::* member) {
    std::vector<Member> all;
    all.reserve(bandpasses.size());
    for (Bandpass& bandpass : bandpasses) all.push_back(std::move(bandpass.*member));
    return all;
  };

  pieces.flatten({}, each(&Bandpass::gains), each(&Bandpass::plateaus), {});
  const SkyPrior prior{each(&Bandpass::sky), each(&Bandpass::gain_doubts),
                       each(&Bandpass::least_misfit), each(&Bandpass::most_noise)};
  const Buffer<MaskBits> outliers = subtract_sky(pieces, prior);

  const Curves left = pieces.mean_powers(pieces.powers(outliers.get()), kLeastCleanShare);
  const Curve ends = final_end_doubts(bins, pieces.bin());
  const Curves sigmas = pieces.curves([&](int piece) {
    const Curve& shape = bandpasses[piece].noise;
    const Curve noise =
        residual_noise(pieces, curve_of(bins, [&](int i) { return left[piece][i] / shape[i]; }));
    return curve_of(bins, [&](int i) {
      // The error of the gain shows under a bright sky, and must not be taken for RFI.
      const float doubt =
          2 * prior.gain_doubts[piece][i] + kLeastDoubt * kLeastDoubt + ends[i] * ends[i];
      const float own = std::isnan(noise[i]) ? 1 : noise[i];
      return std::sqrt(std::max({own * shape[i], doubt * prior.sky[piece][i], 1e-6F}));
    });
  });
  return {Curves(pieces.count(), Curve(bins)), sigmas,
          pieces.curves([&](int piece) { return square_roots(prior.sky[piece]); }),
          noise_drifts(pieces, outliers.get()), each(&Bandpass::loudness)};
}

}  // namespace rfiscope::residuals
