#pragma once

#include "io/dataset/dataset.h"
#include "io/observation.h"

namespace rfiscope {

/// A network's output for the images of a dataset.
struct PredictionFiles {
  static constexpr double kUsualThreshold = 0.5;

  /// A .npy or .pt file, an HDF5 file or "file.h5/array" in one, or a dataset's labels.
  Path predictions;
  Path dataset;
  double threshold = kUsualThreshold;  ///< From which on a sample is RFI.
};

/// Gives it back as the waterfalls of an observation. One thread at a time may use it.
class Predictions {
 public:
  /// Throws an Error unless they go with the dataset, and that with the observation.
  Predictions(const PredictionFiles& files, const Observation& observation);

  /// NaN where no image covers a sample.
  std::vector<float> of(const Group& group, int pol) const;

 private:
  using Key = std::tuple<int, int, int, int, int, std::string>;

  /// Some times of a file, and the column from which on the exported waterfalls had them.
  struct TimelinePiece {
    int timeline;
    int column;
    Span times;
  };

  std::unique_ptr<Rows> rows_;
  Shape shape_;
  std::vector<Origin> origins_;
  std::multimap<Key, std::int64_t> images_;           ///< By their timeline, and their waterfall.
  std::map<int, std::vector<TimelinePiece>> pieces_;  ///< By the observation's file.
};

}  // namespace rfiscope
