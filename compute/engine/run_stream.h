// Joins a WaterfallStream to a pipeline.

#pragma once

#include "engine/run.h"
#include "observation/waterfall_stream.h"

namespace rfiscope {

/// Returns a stream whose samples are only for `start_batch` on this back end, which must outlive
/// it. A GPU then fetches them straight from the memory that they were read into.
WaterfallStream stream_to(Backend& backend, const WaterfallSource& source, Progress progress,
                          StreamOptions options = {});

/// Moves waterfalls into the back end's memory, as the batch that enters a pipeline's first stage.
PipelineBatch start_batch(Backend& backend, const WaterfallBatch& waterfalls);
/// The same for a caller who has the samples in the back end's memory already.
PipelineBatch start_batch(Backend& backend, const WaterfallBatch& waterfalls, const Batch& samples);

/// Runs the pipeline on each of the source's groups or tiles, and hands the results to a visitor.
void run_on_stream(const Pipeline& pipeline, const WaterfallSource& source, Backend& backend,
                   const BatchVisitor& visitor, const Progress& progress);

}  // namespace rfiscope
