// The part of a flagging pass that turns a network's predictions into labels, whether the network
// runs now or its output comes from files.

#pragma once

#include "observation/tiling.h"
#include "observation/waterfall_batch.h"
#include "workflows/flagging.h"

namespace rfiscope {

class PredictionLabeller {
 public:
  /// The options must have `predictions` or a `network`, and outlive the labeller.
  PredictionLabeller(const Observation& observation, const FlagOptions& options);

  /// Whether the predictions are for RFI that is not in the files.
  bool has_injected_rfi() const;
  /// Labels the waterfalls as a flagger would. `pipeline` makes the images of a running network,
  /// and `tiling` has the stream's units.
  void label(WaterfallBatch& waterfalls, const Pipeline& pipeline, const Tiling& tiling,
             Backend& backend, const Progress& progress, std::vector<StageWarning>& warnings);
  /// Adds the curve, the disagreements and any warning. `samples` counts the whole pass.
  void report(FlagReport& report, std::int64_t samples) const;
  /// "the predictions of m.onnx from 0.5 on", for a flag file's history.
  std::string description() const;

 private:
  void apply(std::span<const float> predictions, const Tile& place, MaskBits* masks,
             LabelInfo* label_info, Disagreement& disagreement);

  const FlagOptions& options_;
  double threshold_;
  std::optional<Predictions> stored_;
  PrecisionRecall curve_;
  std::map<WaterfallId, Disagreement> disagreements_;
  std::int64_t unpredicted_ = 0;  ///< The unflagged samples that no image covers.
};

}  // namespace rfiscope
