#include "formats/simulator/simulator.h"

#include <algorithm>

#include "catalogue/store_samples.h"
#include "core/error.h"
#include "core/threads.h"

namespace rfiscope {
namespace {

enum DrawPurpose : std::uint8_t { layout, sky, noise, rfi };

constexpr double kLightSpeed = 299792458;
constexpr double kEarthTurnSeconds = 86164.1;
constexpr double kStartJd = 2459000.25;
constexpr double kLowestHz = 100e6;
constexpr double kSpacingMetres = 24;
// An autocorrelation holds the system's power, which stands this many sigma above zero.
constexpr float kSystemPower = 100;

/// Places the antennas on a sunflower spiral, so that no two baselines are alike.
std::vector<Simulator::Position> lay_out(int antennas, Random random) {
  const double start = random.uniform();
  std::vector<Simulator::Position> positions;
  for (int i = 0; i < antennas; ++i) {
    const auto place =
        std::polar(kSpacingMetres * std::sqrt(i + 0.5), kTurn * (start + i * std::numbers::phi));
    positions.push_back({place.real(), place.imag(), 0});
  }
  return positions;
}

/// A wave whose phase, in turns, grows by `step` from each channel to the next.
class Wave {
 public:
  Wave(double amplitude, double turns, double step)
      : value_(std::polar(amplitude, kTurn * turns)), factor_(std::polar(1.0, kTurn * step)) {}

  /// Returns the value at the next channel.
  std::complex<float> next() {
    const std::complex<double> now = value_;
    value_ = {now.real() * factor_.real() - now.imag() * factor_.imag(),
              now.real() * factor_.imag() + now.imag() * factor_.real()};
    return static_cast<std::complex<float>>(now);
  }

 private:
  std::complex<double> value_;
  std::complex<double> factor_;
};

// A site in the Karoo.
constexpr double kLatitudeDegrees = -30.72;
constexpr double kLongitudeDegrees = 21.43;
constexpr double kAltitudeMetres = 1050;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// Rotates east, north and up into the Earth-fixed (ECEF) axes.
Simulator::Position to_earth_axes(const Simulator::Position& local) {
  const auto latitude = std::polar(1.0, kLatitudeDegrees * kRadiansPerDegree);
  const auto longitude = std::polar(1.0, kLongitudeDegrees * kRadiansPerDegree);
  const double outward = local[2] * latitude.real() - local[1] * latitude.imag();
  return {outward * longitude.real() - local[0] * longitude.imag(),
          outward * longitude.imag() + local[0] * longitude.real(),
          local[2] * latitude.imag() + local[1] * latitude.real()};
}

}  // namespace

Simulator::Simulator(const Simulation& simulation)
    : simulation_(simulation),
      random_(simulation.seed),
      interference_(random_.keyed(rfi), {simulation.channels, simulation.times},
                    simulation.strengths, simulation.amount),
      positions_(lay_out(simulation.antennas, random_.keyed(layout))),
      scene_(simulation.scene, random_.keyed(sky)) {
  const auto [west, east] =
      std::ranges::minmax(positions_, {}, [](const Position& place) { return place[0]; });
  longest_east_ = std::max(longest_east_, east[0] - west[0]);
  for (int channel = 0; channel < simulation.channels; ++channel) {
    bandpass_.push_back(scene_.bandpass((channel + 0.5) / simulation.channels, channel));
  }

  std::vector<std::string> pols{"XX", "YY", "XY", "YX"};
  pols.resize(simulation.pols);
  catalogue_ = {
      .name = "the built-in observation",
      .format = "simulated",
      .telescope = kTelescope,
      .times_jd = {simulation.times, kStartJd, kIntegrationSeconds / 86400},
      .bands = {{0, {simulation.channels, kLowestHz, kBandwidthHz / simulation.channels}, pols}}};
  catalogue_.timelines = {{catalogue_.times_jd}};
  std::vector<BaselineTrack> tracks;
  for (int ant1 = 0; ant1 < simulation.antennas; ++ant1) {
    catalogue_.antenna_names[ant1] = fmt::format("S{}", ant1);
    for (int ant2 = ant1; ant2 < simulation.antennas; ++ant2) {
      tracks.push_back({0, {ant1, ant2}});
    }
  }
  catalogue_.tracks = std::move(tracks);
}

void Simulator::add_sky(Baseline baseline, int pol, int time, Span channels,
                        Spectrum& spectrum) const {
  const Position& a = positions_[baseline.ant1];
  const Position& b = positions_[baseline.ant2];
  std::vector<Wave> waves;
  for (const SkySource& source : scene_.sources()) {
    const double east =
        std::sin(std::asin(source.east) - kTurn * (time * kIntegrationSeconds) / kEarthTurnSeconds);
    const double delay = ((b[0] - a[0]) * east + (b[1] - a[1]) * source.north) / kLightSpeed +
                         (b[0] - a[0]) / longest_east_ * scene_.fringe_turns(source, time) /
                             (kLowestHz + kBandwidthHz / 2);
    waves.emplace_back(pol < 2 ? source.amplitude : source.amplitude / 10,
                       delay * catalogue_.bands[0].frequencies_hz[channels.first],
                       delay * kBandwidthHz / simulation_.channels);
  }
  for (std::complex<float>& sample : spectrum) {
    std::complex<float> sum;
    for (Wave& wave : waves) sum += wave.next();
    sample = sum;
  }
}

/// Scales the emission's strength by a random gain for each antenna and polarisation.
double Simulator::strength_of(const Emission& emission, Baseline baseline, int pol) const {
  Random draws(emission.key);
  draws.bits();  // Skip the draws that `add_emission` uses for the bearing
  draws.bits();  // and the drift.
  const auto coupling = [&](int antenna) {
    return std::sqrt(draws.keyed(antenna).keyed(pol).uniform(0.6, 1.6));
  };
  return std::clamp(emission.strength * coupling(baseline.ant1) * coupling(baseline.ant2),
                    simulation_.strengths.low, simulation_.strengths.high);
}

Glow Simulator::glow_of(const Emission& emission, const ReadRegion& region, int time) const {
  const double strength =
      strength_of(emission, catalogue_.tracks[region.track].baseline, region.pol);
  Glow glow = scene_.glow(emission, time, strength, simulation_.strengths.low);
  glow.lit = glow.lit.within(region.channels);
  return glow;
}

/// Adds the fringe of a transmitter on the horizon, at a random bearing.
void Simulator::add_emission(Baseline baseline, int time, const Emission& emission,
                             const Glow& glow, Span channels, Spectrum& spectrum) const {
  Random draws(emission.key);
  const auto bearing = std::polar(1.0, kTurn * draws.uniform());
  const double drift = draws.uniform(-1e-3, 1e-3);

  const Position& a = positions_[baseline.ant1];
  const Position& b = positions_[baseline.ant2];
  const double metres = (b[0] - a[0]) * bearing.real() + (b[1] - a[1]) * bearing.imag();
  const double delay = metres / kLightSpeed;
  Wave wave(glow.strength,
            delay * catalogue_.bands[0].frequencies_hz[glow.lit.first] + metres * drift * time,
            delay * kBandwidthHz / simulation_.channels);
  const bool steady = scene_.has_steady_phase(emission);
  const Random phases = draws.keyed(time);
  for (int channel = glow.lit.first; channel < glow.lit.end(); ++channel) {
    std::complex<float> signal = wave.next() * static_cast<float>(glow.at(channel) / glow.strength);
    if (!steady && baseline.is_cross())
      signal *= std::polar(1.F, std::numbers::pi_v<float> * phases.noise_at(channel));
    spectrum[channel - channels.first] += signal;
  }
}

void Simulator::make(const ReadRegion& region, int time,
                     std::span<const Emission> emissions) const {
  const Baseline baseline = catalogue_.tracks[region.track].baseline;
  const Span channels = region.channels;
  const Destination target = region.spectrum(time);
  const bool parallel_hands = region.pol < 2;
  Spectrum spectrum(channels.count);
  add_sky(baseline, region.pol, time, channels, spectrum);
  std::fill_n(target.masks, channels.count, 0);
  for (const Emission& emission : emissions) {
    const Glow glow = glow_of(emission, region, time);
    if (glow.lit.count == 0) continue;
    add_emission(baseline, time, emission, glow, channels, spectrum);
    std::fill_n(target.masks + (glow.lit.first - channels.first), glow.lit.count, kLabelled);
  }

  // The feeds of XX, YY, XY and YX.
  constexpr std::array<std::array<int, 2>, 4> kFeeds{{{0, 0}, {1, 1}, {0, 1}, {1, 0}}};
  const auto gain = static_cast<std::complex<float>>(
      scene_.gain(baseline.ant1, kFeeds.at(region.pol)[0], time) *
      std::conj(scene_.gain(baseline.ant2, kFeeds.at(region.pol)[1], time)));
  const Random draws =
      random_.keyed(noise).keyed(baseline.ant1).keyed(baseline.ant2).keyed(region.pol).keyed(time);
  for (int i = 0; i < channels.count; ++i) {
    const int channel = channels.first + i;
    std::complex<float> sample = spectrum[i] + draws.keyed(channel).complex_normal();
    if (baseline.is_auto() && parallel_hands) sample = kSystemPower + sample.real();
    if (simulation_.scene) sample *= gain;
    reinterpret_cast<std::complex<float>*>(target.values)[i] = sample * bandpass_[channel];
  }
}

template <class Make>
void Simulator::for_each_spectrum(std::span<const ReadRegion> regions, const Progress& progress,
                                  Make make) const {
  constexpr int kEpoch = Interference::kBlock.cols;
  for (int first = 0; first < simulation_.times; first += kEpoch) {
    std::vector<std::pair<const ReadRegion*, int>> spectra;
    for (const ReadRegion& region : regions) {
      const Span times = region.times.within({first, kEpoch});
      for (int time = times.first; time < times.end(); ++time) spectra.emplace_back(&region, time);
    }
    if (spectra.empty()) continue;
    progress(static_cast<double>(first) / simulation_.times);
    const std::vector<Emission> emissions = interference_.around(first);
    for_each_task(std::ssize(spectra), true,
                  [&](std::int64_t i) { make(*spectra[i].first, spectra[i].second, emissions); });
  }
}

void Simulator::read(std::span<const ReadRegion> regions, const Progress& progress) {
  for_each_spectrum(regions, progress, [this](const auto&... which) { make(which...); });
}

std::vector<float> Simulator::strengths_at(const ReadRegion& region, int time,
                                           std::span<const Emission> emissions) const {
  std::vector<float> strengths(region.channels.count);
  for (const Emission& emission : emissions) {
    const Glow glow = glow_of(emission, region, time);
    for (int channel = glow.lit.first; channel < glow.lit.end(); ++channel) {
      float& strength = strengths[channel - region.channels.first];
      strength = std::max(strength, static_cast<float>(glow.at(channel)));
    }
  }
  return strengths;
}

void Simulator::read_strengths(std::span<const ReadRegion> regions) const {
  for_each_spectrum(
      regions, ignore_progress, [this](const ReadRegion& region, int time, const auto& emissions) {
        std::ranges::copy(strengths_at(region, time, emissions), region.spectrum(time).values);
      });
}

void Simulator::add_strengths(std::span<const ReadRegion> regions) {
  for_each_spectrum(regions, ignore_progress,
                    [this](const ReadRegion& region, int time, const auto& emissions) {
                      store_strengths(strengths_at(region, time, emissions).data(), 1,
                                      region.channels.count, region.spectrum(time));
                    });
}

std::optional<Site> Simulator::site() const {
  Site site{kLatitudeDegrees, kLongitudeDegrees, kAltitudeMetres};
  for (int number = 0; const Position& position : positions_)
    site.antennas[number++] = to_earth_axes(position);
  return site;
}

}  // namespace rfiscope
