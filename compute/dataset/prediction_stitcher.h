// Puts predictions back on their waterfall: undoes views and resampling, and averages overlaps.

#pragma once

#include <span>
#include <vector>

#include "dataset/origin.h"

namespace rfiscope {

class PredictionStitcher {
 public:
  explicit PredictionStitcher(Shape waterfall)
      : shape_(waterfall), sums_(waterfall.samples()), counts_(waterfall.samples()) {}

  /// Offsets from an ImagePlacement's indices to this waterfall's, and the columns that may be
  /// written.
  struct Landing {
    std::int64_t row_shift;
    std::int64_t col_shift;
    Span columns;
  };

  bool reaches(Shape shape, const ImagePlacement& placing, int view, const Landing& landing) const;

  /// Skips NaN predictions and padding. Throws an Error if the placing is unknown.
  void add(std::span<const float> predictions, Shape shape, const ImagePlacement& placing, int view,
           const Landing& landing = {0, 0, {0, INT32_MAX}});

  /// Returns the mean prediction for each sample, or NaN where there is none.
  std::vector<float> result() &&;

 private:
  Shape shape_;
  std::vector<float> sums_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace rfiscope
