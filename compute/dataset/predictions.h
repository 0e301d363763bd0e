// Reads a network's predictions for a dataset, and maps them back onto the observation.

#pragma once

#include <mutex>

#include "core/label_info.h"
#include "dataset/dataset.h"
#include "observation/observation.h"

namespace rfiscope {

/// Allows for a network's rounding.
inline bool is_probability(float value) {
  return value >= -1e-3F && value <= 1.001F;
}

/// A network's output for the images of a dataset.
struct PredictionFiles {
  static constexpr double kUsualThreshold = 0.5;

  /// A .npy or .pt file, an HDF5 file or "file.h5/array" in one, or a dataset's labels.
  Path predictions;
  Path dataset;
  double threshold = kUsualThreshold;  ///< A sample at or above this is RFI.
  /// Unless the user chose the threshold, the predictions must be probabilities.
  bool threshold_chosen = false;
};

/// The predictions for one waterfall, and the ground truth to score them against.
struct PredictedWaterfall {
  std::vector<float> values;  ///< NaN where no image has a valid sample.
  /// The dataset's own labels, injected or from a flagger. Empty if --labels gives the truth.
  std::vector<bool> truth;

  bool empty() const { return values.empty(); }
  /// Writes the truth into `label_info`, and sets `kUnscored` where there is no prediction.
  void record_truth(LabelInfo* label_info) const;
};

/// Reassembles predictions into waterfalls. Any thread may use it.
class Predictions {
 public:
  /// Throws an Error unless the predictions match the dataset, and the dataset the observation.
  Predictions(const PredictionFiles& files, const Observation& observation);

  const Dataset& dataset() const { return dataset_; }
  PredictedWaterfall of(const WaterfallGroup& group, int pol) const;

 private:
  using Key = std::tuple<int, int, int, int, int, std::string>;

  /// Some times of a file, and the column at which they start in the exported waterfalls.
  struct TimelinePiece {
    int timeline;
    int column;
    Span times;
  };

  void require_usable_values(const PredictionFiles& files) const;

  mutable std::mutex reading_;
  Dataset dataset_;
  bool dataset_has_truth_;
  std::unique_ptr<Rows> rows_;
  Shape shape_;
  std::vector<Origin> origins_;
  std::multimap<Key, std::int64_t> images_;           ///< Keyed by timeline and waterfall.
  std::map<int, std::vector<TimelinePiece>> pieces_;  ///< Keyed by the observation's file.
};

}  // namespace rfiscope
