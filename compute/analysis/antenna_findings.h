// Compares the antennas of one spectral window, and says which of them stand out.

#pragma once

#include "analysis/survey.h"

namespace rfiscope {

struct RankedAntenna {
  int antenna = 0;
  double labelled = 0;  ///< The share of all its samples.
  double noise_db =
      NAN;             ///< Against the other antennas, in the polarisation where it differs most.
  std::string oddity;  ///< Why it stands out, such as "noisy in XX"; empty if it does not.
};

/// The median noise of one polarisation's baselines, to compare each of them with.
class UsualNoise {
 public:
  explicit UsualNoise(std::span<const BaselineSums> baselines);

  /// Returns 10 log10 of the ratio, and a large negative number for a noise of zero.
  /// Autocorrelations are compared with each other, since many correlators scale them apart.
  double db_of(const BaselineSums& sums) const;

 private:
  double of_crosses_;
  double of_autos_;
};

/// Lists the antennas that stand out, and then the others, each by number. An antenna is judged by
/// the median of its cross-correlations, so that a bad one does not bring blame on its partners.
std::vector<RankedAntenna> rank_antennas(const WindowSurvey& window);

}  // namespace rfiscope
