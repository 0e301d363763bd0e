// What the overview finds in one spectral window: a mask of its RFI, and its channels and antennas
// ranked.

#pragma once

#include "analysis/antenna_findings.h"
#include "analysis/noise_spectrum.h"
#include "catalogue/transmitters.h"

namespace rfiscope {

struct RankedChannel {
  int channel = 0;  ///< Counted from the first selected channel.
  double labelled = 0;
  double noisy = 0;      ///< The share of its times that the noise spectrum masks.
  double excess_db = 0;  ///< The mean amplitude over that of the neighbours.
};

struct Findings {
  /// `limit` is the noise spectrum's threshold in sigma; without one, nothing is masked.
  Findings(std::shared_ptr<const WindowSurvey> surveyed, std::optional<double> limit,
           std::shared_ptr<const Transmitters> known, Backend& backend);

  /// Returns names such as "FM radio", or an empty string.
  std::string transmitters_in(int channel) const;
  std::string csv() const;

  std::shared_ptr<const WindowSurvey> window;
  std::shared_ptr<const Transmitters> transmitters;
  NoiseSpectrum noise;
  std::vector<Rectangle> rectangles;    ///< The masked regions.
  std::vector<RankedChannel> channels;  ///< Worst first, by share and then by excess.
  std::vector<RankedAntenna> antennas;
};

}  // namespace rfiscope
