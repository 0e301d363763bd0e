// The noise spectrum of a spectral window: the residuals' mean over the baselines, in sigma.

#pragma once

#include "analysis/survey.h"

namespace rfiscope {

/// Works on the cells of the `by_time` maps.
class NoiseSpectrum {
 public:
  explicit NoiseSpectrum(const WindowSurvey& window);

  /// Masks what the flagger would in any polarisation, if a lone cell needed `limit` sigma.
  void mask_outliers(Backend& backend, double limit);

  /// NaN without data.
  float score(int pol, Point cell) const {
    const Level level = levels_[pol][index_of(cell)];
    return level == kNoLevel ? NAN : static_cast<float>(level) / kLevelsPerSigma;
  }
  bool masked(Point cell) const { return mask_[index_of(cell)] != 0; }

  /// Returns the samples of the window's `whole` that lie in masked cells.
  std::vector<Rectangle> rectangles() const;

 private:
  /// The tables are laid out as (time, channel).
  std::int64_t index_of(Point cell) const {
    return shape_.transposed().offset({cell.col, cell.row});
  }

  Shape shape_;
  Shape bin_;
  Shape whole_;
  std::vector<std::vector<Level>> levels_;
  std::vector<MaskBits> mask_;
};

}  // namespace rfiscope
