// Simulates a drift scan from 100 to 200 MHz: point sources, noise and RFI, through a bandpass.

#pragma once

#include <array>

#include "catalogue/reader.h"
#include "formats/simulator/scene.h"

namespace rfiscope {

/// The simulator's settings. The defaults give the built-in observation.
struct Simulation {
  int antennas = 4;
  int channels = 512;
  int times = 512;
  int pols = 2;  ///< How many of XX, YY, XY and YX, in that order.
  std::uint32_t seed = 0;
  Range strengths{1, 1000};  ///< The range of RFI amplitudes, in sigma of the noise.
  double amount = 1;         ///< Multiplies the number of transmitters.
  std::optional<SceneRequest> scene;
};

/// Computes any region on demand, reproducibly. The labels are exactly where RFI was added.
class Simulator final : public Reader {
 public:
  using Position = std::array<double, 3>;  ///< East, north and up, in metres.

  static constexpr auto kTelescope = "rfiscope simulator";
  static constexpr double kIntegrationSeconds = 2;
  static constexpr double kBandwidthHz = 100e6;

  explicit Simulator(const Simulation& simulation);

  void read(std::span<const ReadRegion> regions, const Progress& progress) override;
  void add_strengths(std::span<const ReadRegion> regions) override;
  /// Fills real-valued regions with the strength of the RFI, in sigma.
  void read_strengths(std::span<const ReadRegion> regions) const;

  std::optional<Site> site() const override;

  const std::vector<Position>& positions() const { return positions_; }

 private:
  using Spectrum = std::vector<std::complex<float>>;

  void add_sky(Baseline baseline, int pol, int time, Span channels, Spectrum& spectrum) const;
  double strength_of(const Emission& emission, Baseline baseline, int pol) const;
  Glow glow_of(const Emission& emission, const ReadRegion& region, int time) const;
  std::vector<float> strengths_at(const ReadRegion& region, int time,
                                  std::span<const Emission> emissions) const;
  template <class Make>
  void for_each_spectrum(std::span<const ReadRegion> regions, const Progress& progress,
                         Make make) const;
  void add_emission(Baseline baseline, int time, const Emission& emission, const Glow& glow,
                    Span channels, Spectrum& spectrum) const;
  void make(const ReadRegion& region, int time, std::span<const Emission> emissions) const;

  Simulation simulation_;
  Random random_;
  Interference interference_;
  std::vector<Position> positions_;
  double longest_east_ = 1;  ///< The array's extent from west to east, in metres.
  Scene scene_;
  std::vector<float> bandpass_;
};

}  // namespace rfiscope
