#include "residuals/models.h"

#include <algorithm>
#include <numeric>

namespace rfiscope::residuals {

Curve residual_noise(const PieceSet& pieces, const Curve& powers) {
  const auto times = static_cast<float>(pieces.times());
  const float error =
      (pieces.total_power() ? 1.6F : 1.2F) / std::sqrt(times * static_cast<float>(pieces.bin()));
  Curve noise = follow_roughness(logarithms(powers), pieces.width(), error);
  // So few samples tell the noise poorly, and too low a guess would make RFI of it.
  const float samples = times * static_cast<float>(pieces.channels());
  const float margin = samples < 32 ? 1 + 16 / samples : 1;
  for (float& power : noise) power = margin * std::exp(power);
  return noise;
}

Curves noise_drifts(const PieceSet& pieces, const MaskBits* outliers) {
  constexpr int kNarrowest = 9;
  constexpr int kFewestSamples = 512;
  const int width =
      std::min(kWidestMedian,
               std::max({pieces.times() / 4, kNarrowest, kFewestSamples / pieces.channels()})) |
      1;
  if (width > pieces.times() || width * pieces.channels() < kFewestSamples)
    return {static_cast<std::size_t>(pieces.count()), Curve(pieces.times(), 1)};
  const Curves powers = pieces.powers_by_time(outliers);
  return pieces.curves([&](int piece) {
    Curve trend = trend_of(powers[piece], width);
    const float mean = std::reduce(trend.begin(), trend.end()) / static_cast<float>(pieces.times());
    for (float& power : trend) power = power > 0 ? std::sqrt(power / mean) : 1;
    return trend;
  });
}

}  // namespace rfiscope::residuals
