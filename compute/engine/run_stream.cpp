#include "engine/run_stream.h"

namespace rfiscope {

PipelineBatch start_batch(Backend& backend, const WaterfallBatch& waterfalls) {
  return start_batch(backend, waterfalls, backend.adopt(waterfalls.samples));
}

PipelineBatch start_batch(Backend& backend, const WaterfallBatch& waterfalls,
                          const Batch& samples) {
  PipelineBatch batch(backend, samples, waterfalls.largest, waterfalls.info, waterfalls.identities);
  batch.label_info = backend.adopt(waterfalls.label_info, samples.count * samples.layout.samples());
  batch.weights = backend.adopt(waterfalls.weights, samples.count * samples.layout.samples());
  if (!waterfalls.groups.empty() && waterfalls.groups.front().tile)
    batch.geometry.start_tile(*waterfalls.groups.front().tile);
  return batch;
}

void run_on_stream(const Pipeline& pipeline, const WaterfallSource& source, Backend& backend,
                   const BatchVisitor& visitor, const Progress& progress) {
  WaterfallStream stream(source, progress);
  while (const std::optional<WaterfallBatch> waterfalls = stream.next()) {
    run_pipeline(pipeline, start_batch(backend, *waterfalls), [&](PipelineBatch& images) {
      stream.progress()(0);
      visitor(images);
    });
  }
}

}  // namespace rfiscope
