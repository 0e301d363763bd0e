#include <algorithm>
#include <chrono>

#include "bench/bench.h"
#include "engine/first_pass.h"
#include "formats/simulator/simulator.h"
#include "observation/waterfall_stream.h"

namespace rfiscope::bench {
namespace {

/// Filled with a simulated waterfall over and over, since the data's spread matters to a median.
Batch simulated_batch(Backend& backend, const Layout& layout, int images) {
  Observation observation(std::make_unique<Simulator>(Simulation{2, 1024, 1024, 1}));
  const Batch source =
      read_group(observation, observation.groups()[observation.first_to_show().group], 0).samples;

  Batch batch = backend.allocate_batch(layout, images);
  const std::int64_t all = layout.samples() * images;
  const int parts = layout.complex ? 2 : 1;
  for (std::int64_t first = 0; first < all; first += source.layout.samples()) {
    const std::int64_t count = std::min(source.layout.samples(), all - first);
    backend.copy_in(batch.values.get() + parts * first, source.values.get(),
                    parts * count * sizeof(float));
    backend.copy_in(batch.masks.get() + first, source.masks.get(), count);
  }
  return batch;
}

}  // namespace

double median_of(int repeats, const std::function<double()>& measure) {
  std::vector<double> results(repeats + 2);
  std::ranges::generate(results, measure);
  std::sort(results.begin() + 2, results.end());
  return results[2 + repeats / 2];
}

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double engine_ms(Device device, Pipeline pipeline, const Images& images, int repeats) {
  const std::unique_ptr<Backend> backend = make_backend(device);
  Batch input = simulated_batch(*backend, images.layout, images.count);
  if (!images.marked) input.masks.reset();
  pipeline = run_first_passes(pipeline, PipelineBatch(*backend, input, input.layout.shape));
  return median_of(repeats, [&] {
    return milliseconds_of([&] {
      run_pipeline(pipeline,
                   PipelineBatch(*backend, input, input.layout.shape, {.pols = images.pols}),
                   [](PipelineBatch& batch) { batch.pixels.resolve(); });
      backend->finish();
    });
  });
}

}  // namespace rfiscope::bench
