#pragma once

#include "engine/passes.h"
#include "engine/plan.h"
#include "io/edits.h"

namespace rfiscope {

struct ExportOptions {
  Path output;
  Existing existing = Existing::keep;
  Memory memory;
  Edits edits;
};

struct ExportReport {
  Layout layout;
  std::int64_t images = 0;
  double labelled_share = 0;
  std::vector<std::string> warnings;

  /// "Wrote 48 images of 3 x 128 x 12 to patches.h5; 3.1% of the samples are labelled."
  std::string summary(const Path& output) const;
};

/// Runs the pipeline on every waterfall and writes the dataset, completely or not at all.
ExportReport export_dataset(Observation& observation, const Pipeline& pipeline, Backend& backend,
                            const ExportOptions& options, const Progress& progress);

}  // namespace rfiscope
