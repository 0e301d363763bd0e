// Caches each stage's output for one input, so that a changed pipeline reruns only from the change.

#pragma once

#include "core/progress.h"
#include "engine/run.h"

namespace rfiscope {

class StageCache {
 public:
  /// The first `shared_stages` see all the polarisations; after them only image `own` goes on.
  StageCache(PipelineBatch input, int shared_stages, int own)
      : steps_{{{std::move(input)}}}, shared_stages_(shared_stages), own_(own) {}

  std::vector<PipelineBatch> run(const Pipeline& pipeline, const Progress& progress);
  /// Returns the last run's batches after so many stages.
  const std::vector<PipelineBatch>& after(int stages) const { return steps_.at(stages).batches; }
  /// Returns the image `own` after so many stages, none of which may have moved samples.
  PipelineBatch own_after(int stages) const;
  const std::vector<StageWarning>& warnings() const { return steps_.back().warnings; }

 private:
  PipelineBatch own_of(const std::vector<PipelineBatch>& batches) const;

  struct Step {
    std::vector<PipelineBatch> batches;
    std::vector<StageWarning> warnings;  ///< Includes those of earlier stages.
  };

  Pipeline done_;
  std::vector<Step> steps_;  ///< The input of each stage of `done_`, and then its result.
  int shared_stages_;
  int own_;
};

}  // namespace rfiscope
