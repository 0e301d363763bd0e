#include "formats/simulator/scene.h"

#include <algorithm>

namespace rfiscope {
namespace {

constexpr int kCoarseChannel = 32;
constexpr int kLongestSkirt = 4;

double log_uniform(Random& draws, double low, double high) {
  return low * std::pow(high / low, draws.uniform());
}

double gaussian_skirt(double distance, double softness) {
  return distance > 0 ? std::exp(-distance * distance / (2 * softness * softness)) : 1;
}

/// Draws sources whose counts follow the usual power law, with this power in all.
std::vector<SkySource> draw_sources(Random draws, int count, double power) {
  std::vector<SkySource> sources(count);
  double total = 0;
  for (SkySource& source : sources) {
    source = {draws.uniform(-0.7, 0.7), draws.uniform(-0.7, 0.7),
              std::pow(1 - draws.uniform(), -1 / 1.5), kTurn * draws.uniform()};
    total += source.amplitude * source.amplitude;
  }
  for (SkySource& source : sources) source.amplitude *= std::sqrt(power / total);
  return sources;
}

}  // namespace

double Glow::at(int channel) const {
  return strength *
         gaussian_skirt(std::max(core.first - channel, channel - core.end() + 1), softness);
}

Scene::Scene(const std::optional<SceneRequest>& request, Random sky_draws)
    : draws_(sky_draws), varied_(request.has_value()) {
  if (!request) {
    for (const double amplitude : {2.5, 1.0, 0.6})
      sources_.push_back({sky_draws.uniform(-0.5, 0.5), sky_draws.uniform(-0.5, 0.5), amplitude});
    return;
  }
  Random draws = draws_.keyed("scene");
  const double sky = request->sky.value_or(log_uniform(draws, 1 / 3.0, 20));
  const int sources = request->sources.value_or(static_cast<int>(log_uniform(draws, 2, 400)));
  fringes_ = request->fringes.value_or(log_uniform(draws, 1, 150));
  edge_share_ = log_uniform(draws, 0.015, 0.1);
  scallop_depth_ = std::max(0.0, draws.uniform(-0.3, 0.3));
  drift_ = draws.uniform(0, 0.06);
  // The noise has a power of 1 in each of its two parts.
  sources_ = draw_sources(draws_.keyed("sources"), sources, 2 * sky * sky);
}

/// A gentle slope with a cable's ripple, falling away at the edges of the band.
float Scene::bandpass(double share, int channel) const {
  const double inside = std::min(1.0, 1 / edge_share_ * std::min(share, 1 - share));
  const double edge = 0.15 + 0.85 * std::pow(std::sin(inside * kTurn / 4), 2);
  const double off_centre = (2.0 * (channel % kCoarseChannel) + 1) / kCoarseChannel - 1;
  return static_cast<float>(edge * (1.2 - 0.4 * share) * (1 + 0.04 * std::sin(7 * kTurn * share)) *
                            (1 - scallop_depth_ * std::pow(off_centre, 4)));
}

double Scene::fringe_turns(const SkySource& source, int time) const {
  // The rate swings like a real one, by a radian in so many integrations.
  constexpr double kSwingTimes = 2048;
  return fringes_ * kSwingTimes / 512 *
         (std::sin(source.swing_phase + time / kSwingTimes) - std::sin(source.swing_phase));
}

std::complex<double> Scene::gain(int antenna, int pol, int time) const {
  Random draws = draws_.keyed("gain").keyed(antenna).keyed(pol);
  const auto swing = [&] {
    const double period = draws.uniform(300, 1500);
    return drift_ * std::sin(kTurn * (draws.uniform() + time / period));
  };
  const double amplitude = 1 + swing();
  return std::polar(amplitude, 5 * swing());
}

Glow Scene::glow(const Emission& emission, int time, double strength, double weakest) const {
  Random draws = Random(emission.key).keyed("edges");
  const Span core = emission.channels_at(time);
  if (!varied_ || draws.uniform() < 0.5) return {core, core, strength};
  Glow glow{core, {}, strength, draws.uniform(0.5, 1.2)};
  for (int distance = 1; glow.core.count == 0 && distance <= kLongestSkirt; ++distance) {
    const Span before = emission.channels_at(time - distance);
    glow.core = before.count > 0 ? before : emission.channels_at(time + distance);
    glow.strength = strength * gaussian_skirt(distance, glow.softness);
  }
  if (glow.core.count == 0 || glow.strength < weakest) return {};
  int skirt = 0;
  while (skirt < kLongestSkirt && glow.at(glow.core.end() + skirt) >= weakest) ++skirt;
  glow.lit = {glow.core.first - skirt, glow.core.count + 2 * skirt};
  return glow;
}

bool Scene::has_steady_phase(const Emission& emission) const {
  return !varied_ || Random(emission.key).keyed("phase").uniform() < 0.5;
}

}  // namespace rfiscope
