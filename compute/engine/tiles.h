// Prepares large waterfalls to go through a pipeline in tiles.

#pragma once

#include <map>

#include "engine/run_stream.h"
#include "observation/tiling.h"

namespace rfiscope {

/// The measures of each group's waterfalls, by the group's index.
using MeasuresByGroup = std::map<int, std::shared_ptr<WholeMeasures>>;

/// Cuts the source's large waterfalls into tiles, if its `sizes` say so, and reads them for the
/// statistics that the pipeline takes of whole waterfalls. `known` keeps those for a later call.
/// The stages from the first that awaits its first pass on are not measured.
Tiling prepare_tiles(const Pipeline& pipeline, const WaterfallSource& source, Backend& backend,
                     const Progress& progress, MeasuresByGroup* known = nullptr);

/// Runs any pipeline on some fixed data, and hands the results to a visitor.
using PipelineRunner = std::function<void(const Pipeline&, const BatchVisitor&, const Progress&)>;

/// Streams the source for each run: all of it, or else tiles spread over it, of about
/// `most_samples`. What the source refers to must outlive the runner.
PipelineRunner runner_for(const WaterfallSource& source, Backend& backend,
                          std::int64_t most_samples = INT64_MAX);

}  // namespace rfiscope
