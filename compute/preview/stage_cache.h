#pragma once

#include "core/progress.h"
#include "engine/run.h"

namespace rfiscope {

/// Runs pipelines on one input, starting each where it first differs from the one before.
class StageCache {
 public:
  explicit StageCache(Flow input) : inputs_{{std::move(input)}} {}

  const Flow& input() const { return inputs_.front().front(); }
  std::vector<Flow> run(const Pipeline& pipeline, const Progress& progress);

 private:
  Pipeline done_;
  std::vector<std::vector<Flow>> inputs_;  ///< Of each stage of `done_`, and then its result.
};

}  // namespace rfiscope
