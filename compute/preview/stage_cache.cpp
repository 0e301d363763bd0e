#include "preview/stage_cache.h"

#include <algorithm>

namespace rfiscope {

std::vector<Flow> StageCache::run(const Pipeline& pipeline, const Progress& progress) {
  auto stale = std::ranges::mismatch(done_.stages, pipeline.stages).in1;
  if (std::exchange(done_.seed, pipeline.seed) != pipeline.seed) stale = done_.stages.begin();
  done_.stages.erase(stale, done_.stages.end());
  inputs_.resize(done_.stages.size() + 1);

  for (auto stage = static_cast<int>(done_.stages.size()); stage < std::ssize(pipeline.stages);
       ++stage) {
    std::vector<Flow> outputs;
    for (const Flow& flow : inputs_.back()) {
      progress(static_cast<double>(stage) / static_cast<double>(pipeline.stages.size()));
      std::ranges::move(run_stage(pipeline, stage, flow), std::back_inserter(outputs));
    }
    for (Flow& flow : outputs) {
      progress(static_cast<double>(stage) / static_cast<double>(pipeline.stages.size()));
      flow.settle();
    }
    inputs_.push_back(std::move(outputs));
    done_.stages.push_back(pipeline.stages[stage]);
  }
  return inputs_.back();
}

}  // namespace rfiscope
