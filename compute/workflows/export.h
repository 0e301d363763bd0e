// Runs a pipeline on every waterfall and writes a dataset, which gets its name only once complete.

#pragma once

#include "engine/memory_plan.h"
#include "workflows/export_plan.h"

namespace rfiscope {

struct ExportOptions {
  Path output;  ///< A shard is written beside this path, under `shard_path`.
  IfExists existing = IfExists::keep;
  Memory memory;
  Edits edits;
  Recipe recipe;
  bool resume = false;
  bool for_inference = false;  ///< Then a lack of labels is no cause for a warning.
};

struct ExportReport {
  Path output;
  std::vector<DatasetHeader::Part> parts;
  std::vector<Statistics> statistics;  ///< Empty if the dataset was complete already.
  std::vector<std::string> warnings;

  /// "Wrote 48 images of 3 x 128 x 12 to patches.h5; 3.1% of the samples are labelled."
  std::string summary() const;
};

ExportReport export_dataset(Observation& observation, const Pipeline& pipeline, Backend& backend,
                            const ExportOptions& options, const Progress& progress);

}  // namespace rfiscope
