// Runs a pipeline's flaggers, or a network, on a whole observation, and saves or scores the flags.

#pragma once

#include "analysis/noise_likeness.h"
#include "analysis/occupancy.h"
#include "analysis/precision_recall.h"
#include "engine/memory_plan.h"
#include "workflows/inference.h"

namespace rfiscope {

struct FlagOptions {
  std::optional<Path> output;  ///< A UVFlag file, or for one array a .npy file.
  IfExists existing = IfExists::keep;
  bool in_place = false;
  bool scored = false;
  bool with_occupancies = false;
  bool flags_invalid = true;  ///< Whether invalid samples, such as NaN, are flagged too.
  Memory memory;
  Edits edits;
  std::optional<PredictionFiles> predictions;
  /// Flags in place of the pipeline's flaggers. The pipeline then makes its images.
  std::optional<NetworkUse> network;
  bool scored_as_in_training = false;
  /// Unless empty, the parts of the observation to score. Their flags cannot be saved.
  std::span<const WaterfallGroup> only_groups;

  Truth truth() const {
    return !scored                 ? Truth::none
           : scored_as_in_training ? Truth::training_labels
                                   : Truth::known_rfi;
  }
};

/// The samples of one waterfall on which a network and the truth differ.
struct Disagreement {
  WaterfallId waterfall;
  std::int64_t misses = 0;
  std::int64_t false_flags = 0;

  std::int64_t samples() const { return misses + false_flags; }
};

struct FlagReport {
  std::int64_t waterfalls = 0;
  double flagged_share = 0;
  NoiseLikeness noise_likeness;  ///< Of a sample of the waterfalls, if there are many.
  std::optional<OccupancyTables> occupancies;
  std::optional<Score> score;
  // Only a network's score comes with these two.
  std::optional<PrecisionRecall> curve;
  std::vector<Disagreement> disagreements;  ///< The greatest first.
  std::vector<std::string> warnings;

  std::string summary(const FlagOptions& options) const;
};

/// Flags what ends up labelled or invalid. Labels from other files add to the observation's flags.
FlagReport flag_observation(Observation& observation, Pipeline pipeline, Backend& backend,
                            const FlagOptions& options, const Progress& progress);

}  // namespace rfiscope
