#pragma once

#include <span>
#include <vector>

#include "io/dataset/origin.h"

namespace rfiscope {

/// Lays images' predictions back on their waterfall: undoes views and resampling, leaves out
/// padding, and averages where images overlap.
class Restorer {
 public:
  explicit Restorer(Shape waterfall)
      : shape_(waterfall), sums_(waterfall.samples()), counts_(waterfall.samples()) {}

  /// Throws an Error for a placing that is not known. `shift` is added to its channels and times.
  /// NaN is no prediction.
  void add(std::span<const float> predictions, Shape shape, const Placing& placing, int view,
           Point shift = {});

  /// NaN where there is none.
  std::vector<float> result() &&;

 private:
  Shape shape_;
  std::vector<float> sums_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace rfiscope
