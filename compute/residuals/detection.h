// Finds RFI in residuals: lone samples, runs along time and frequency, and what touches them.

#pragma once

#include "primitives/backend.h"
#include "primitives/detection.h"

namespace rfiscope::residuals {

/// A real residual, or a score, of so many sigma is RFI by itself.
inline constexpr float kLoneSigma = 5.5F;

/// What a plane of Levels holds, which decides the tests.
enum class Statistic : std::uint8_t {
  power,        ///< The power of complex residuals, with a mean of 1.
  total_power,  ///< Real residuals. RFI raises them, or makes them scatter.
  excess,       ///< Standard normal scores, which RFI only raises.
};

/// Tests levels, on a grid of (image, time, channel), and writes or extends their mask.
class Detector {
 public:
  /// The limits are divided by `sensitivity`.
  Detector(Backend& backend, const Grid& grid, const Level* levels, Statistic statistic,
           double sensitivity, MaskBits* mask);

  /// Does all of the steps below, in their order.
  void find_all() const;

  /// Begins the mask with the samples that are RFI by themselves, and kInvalid where there is no
  /// level.
  void find_lone_samples() const;
  // What is labelled already counts neither way in a run, so that a bright line does not leak.
  void add_clear_runs() const;
  /// Faint runs have uncertain ends and bridge gaps, so label whatever else is known before them.
  void add_faint_runs() const;
  /// Adds the high samples that touch a label.
  void grow() const;

 private:
  void add_runs(const Evidence& evidence) const;

  Backend& backend_;
  Grid grid_;
  const Level* levels_;
  Statistic statistic_;
  float sensitivity_;
  MaskBits* mask_;
};

/// Takes the steady emission out of one channel of a plane of levels on the host, over some times.
void remove_steady_emission(std::span<Level> levels, int channels, int channel, Span times,
                            Statistic statistic);

}  // namespace rfiscope::residuals
