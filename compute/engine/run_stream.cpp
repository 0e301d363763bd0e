#include "engine/run_stream.h"

#include "primitives/gather.h"

namespace rfiscope {
namespace {

Batch transposed(Backend& backend, const Batch& spectra, const Layout& layout) {
  std::vector<ImageWindow> windows(spectra.count);
  for (int image = 0; image < spectra.count; ++image) windows[image] = {image, {}, kTransposes};
  const Buffer<ImageWindow> table = backend.upload(windows);
  Source source(spectra);
  source.windows = table.get();
  source.turned = true;
  source.shape = layout.shape;
  Batch images = backend.allocate_batch(layout, spectra.count);
  backend.run(GatherJob{source, {}, Planes(images)});
  return images;
}

}  // namespace

WaterfallStream stream_to(Backend& backend, const WaterfallSource& source, Progress progress,
                          StreamOptions options) {
  options.keep_spectra = !backend.uses_host_memory();
  options.allocate_passes = backend.transfer_allocator();
  return {source, std::move(progress), std::move(options)};
}

PipelineBatch start_batch(Backend& backend, const WaterfallBatch& waterfalls) {
  if (!waterfalls.spectra)
    return start_batch(backend, waterfalls, backend.adopt(waterfalls.samples));
  PipelineBatch start = start_batch(
      backend, waterfalls,
      transposed(backend, backend.adopt(*waterfalls.spectra), waterfalls.samples.layout));
  backend.finish();  // The stream may then read over the spectra.
  return start;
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
  WaterfallStream stream = stream_to(backend, source, progress);
  while (const std::optional<WaterfallBatch> waterfalls = stream.next()) {
    run_pipeline(pipeline, start_batch(backend, *waterfalls), [&](PipelineBatch& images) {
      stream.progress()(0);
      visitor(images);
    });
  }
}

}  // namespace rfiscope
