// Subtracts the bandpass and the sky from amplitudes, which leaves noise and RFI for a flagger.

#pragma once

#include "fusion/pipeline_batch.h"
#include "primitives/flagging.h"

namespace rfiscope::stages {

struct BackgroundSettings {
  bool flatten = true;
  int bandpass_width = 31;
  std::array<double, 2> smoothing{3, 6};  ///< The Gaussian's sigma in channels and in times.
};

/// The residuals of one scan of some waterfalls, as Levels: fixed-point multiples of the noise.
class AmplitudeResiduals {
 public:
  static constexpr std::int64_t kBytesPerSample = 26;

  /// `scan` picks the times. Zeros count as data only if `integers`.
  AmplitudeResiduals(Backend& backend, const Batch& amplitudes, Span scan, bool integers,
                     const BackgroundSettings& settings);

  const Grid& grid() const { return grid_; }
  /// Subtracts only the bandpass, as a first guess.
  Buffer<Level> rough_levels() { return levels_of(flat_, nullptr); }
  /// Also subtracts a smooth background, fitted to the samples whose mask is 0.
  Buffer<Level> levels(const MaskBits* mask);

 private:
  Buffer<Level> levels_of(const Buffer<float>& residuals, const MaskBits* mask);
  void widen_for_steady_errors(std::vector<float>& noise, const Buffer<float>& residuals,
                               const MaskBits* mask);
  Buffer<float> smoothed(Buffer<float> bins, const Grid& grid);
  int width() const { return settings_.flatten ? settings_.bandpass_width : INT32_MAX; }

  Backend& backend_;
  BackgroundSettings settings_;
  Grid grid_;
  Buffer<float> flat_;
};

/// Visits each scan, a few images at a time, with the offset of its first sample in the batch.
void for_each_scan(PipelineBatch& batch, const BackgroundSettings& settings,
                   const std::function<void(AmplitudeResiduals&, std::int64_t)>& visit);

}  // namespace rfiscope::stages
