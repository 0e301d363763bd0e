// Runs the first passes of the stages whose scope is the whole observation.

#pragma once

#include <deque>
#include <mutex>

#include "engine/tiles.h"

namespace rfiscope {

bool needs_first_pass(const Pipeline& pipeline);

/// Returns the pipeline with `first_pass_output` set for each such stage that lacks it. A first
/// pass sees the source's data without the edits, as the earlier stages leave them.
Pipeline run_first_passes(Pipeline pipeline, const WaterfallSource& source, Backend& backend,
                          const Progress& progress);
/// The same for arrays of unknown origin, which have no baselines and are all in one batch.
Pipeline run_first_passes(Pipeline pipeline, const PipelineBatch& all);

/// Caches first passes for the GUI and Python, which work on one waterfall at a time. The files are
/// read again only if a relevant stage changes, and are opened anew, so any thread may call it.
class FirstPassCache {
 public:
  explicit FirstPassCache(Input input) : input_(std::move(input)) {}

  const Input& input() const { return input_; }

  /// Does `run_first_passes` over all the selected waterfalls.
  Pipeline prepare(Pipeline pipeline, Backend& backend, const Progress& progress);

 private:
  void recall(Pipeline& pipeline);

  Input input_;
  std::mutex mutex_;
  std::deque<Pipeline> prepared_;  ///< The newest first.
};

}  // namespace rfiscope
