// A network's precision and recall at every threshold.

#pragma once

#include <algorithm>
#include <array>

#include "analysis/score.h"
#include "dataset/predictions.h"

namespace rfiscope {

class PrecisionRecall {
 public:
  static constexpr int kSteps = 100;

  void add(float prediction, bool is_rfi) {
    // The level is the last threshold that the prediction reaches.
    const double level = std::clamp(std::floor(kSteps * double{prediction}), 0.0, kSteps - 1.0);
    ++counts_[is_rfi ? 1 : 0][static_cast<int>(level)];
    of_probabilities_ = of_probabilities_ && is_probability(prediction);
  }

  /// Otherwise the curve means nothing.
  bool is_of_probabilities() const { return of_probabilities_; }

  static double threshold_of(int step) { return static_cast<double>(step) / kSteps; }
  /// Returns the counts at `threshold_of(step)`, without the strengths.
  Score at(int step) const;
  /// The area under the curve: the precisions, each weighted by the recall that its step adds.
  double average_precision() const;

 private:
  std::array<std::array<std::int64_t, kSteps>, 2> counts_{};  ///< By [is RFI][level].
  bool of_probabilities_ = true;
};

}  // namespace rfiscope
