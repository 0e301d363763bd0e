#include "preview/stage_cache.h"

#include <algorithm>

namespace rfiscope {

PipelineBatch StageCache::own_of(const std::vector<PipelineBatch>& batches) const {
  auto part = batches.begin();
  int index = own_;
  while (index >= part->count()) index -= part++->count();
  return part->slice(index, 1);
}

PipelineBatch StageCache::own_after(int stages) const {
  return stages < shared_stages_ ? own_of(after(stages)) : after(stages).front();
}

std::vector<PipelineBatch> StageCache::run(const Pipeline& pipeline, const Progress& progress) {
  auto stale = std::ranges::mismatch(done_.stages, pipeline.stages).in1;
  if (std::exchange(done_.seed, pipeline.seed) != pipeline.seed) stale = done_.stages.begin();
  done_.stages.erase(stale, done_.stages.end());
  steps_.resize(done_.stages.size() + 1);

  for (auto stage = static_cast<int>(done_.stages.size()); stage < std::ssize(pipeline.stages);
       ++stage) {
    std::vector<PipelineBatch> outputs;
    std::vector<StageWarning> so_far = warnings();
    for (const PipelineBatch& batch : steps_.back().batches) {
      progress(static_cast<double>(stage) / static_cast<double>(pipeline.stages.size()));
      std::ranges::move(run_stage(pipeline, stage, batch, &so_far), std::back_inserter(outputs));
    }
    for (PipelineBatch& batch : outputs) {
      progress(static_cast<double>(stage) / static_cast<double>(pipeline.stages.size()));
      batch.run_deferred();
    }
    if (stage + 1 == shared_stages_) outputs = {own_of(outputs)};
    steps_.push_back({std::move(outputs), std::move(so_far)});
    done_.stages.push_back(pipeline.stages[stage]);
  }
  return steps_.back().batches;
}

}  // namespace rfiscope
