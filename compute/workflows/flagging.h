// Runs a pipeline up to its last stage that labels on a whole observation, and saves or scores the
// flags.

#pragma once

#include "analysis/noise_likeness.h"
#include "analysis/occupancy.h"
#include "analysis/score.h"
#include "dataset/predictions.h"
#include "engine/memory_plan.h"
#include "observation/edits.h"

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
};

struct FlagReport {
  std::int64_t waterfalls = 0;
  double flagged_share = 0;
  NoiseLikeness noise_likeness;  ///< Of a sample of the waterfalls, if there are many.
  std::optional<OccupancyTables> occupancies;
  std::optional<Score> score;
  std::vector<std::string> warnings;

  std::string summary(const FlagOptions& options) const;
};

/// Flags what ends up labelled or invalid. Labels from other files add to the observation's flags.
FlagReport flag_observation(Observation& observation, Pipeline pipeline, Backend& backend,
                            const FlagOptions& options, const Progress& progress);

}  // namespace rfiscope
