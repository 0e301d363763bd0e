#include "bench/bench.h"
#include "config/pipeline_file.h"
#include "engine/first_pass.h"
#include "formats/simulator/simulator.h"

namespace rfiscope::bench {

FlaggingTimes flagging_ms(Device device, int side, int repeats, double sky) {
  const std::unique_ptr<Backend> backend = make_backend(device);
  Observation observation(std::make_unique<Simulator>(
      Simulation{2, side, side, 4, 0, {1, 100}, 0.4, SceneRequest{sky, 20, 60}}));
  const std::span baseline(&observation.groups()[observation.first_to_show().group], 1);
  const Edits no_edits;
  Pipeline pipeline = run_first_passes(load_pipeline("flag"), {observation, no_edits, {}, baseline},
                                       *backend, ignore_progress);
  // Without the simulation's labels, the fits are not those that the first pass has kept.
  WaterfallBatch waterfalls = read_group(observation, baseline.front(), std::nullopt);
  std::fill_n(waterfalls.samples.masks.get(), samples_of(baseline), 0);
  PipelineBatch start = start_batch(*backend, waterfalls);
  const auto flag = [&] {
    return milliseconds_of([&] {
      run_pipeline(pipeline, start, [](PipelineBatch& batch) { batch.pixels.resolve(); });
      backend->finish();
    });
  };
  return {median_of(repeats,
                    [&] {
                      start.fits = std::make_shared<FitCache>();
                      return flag();
                    }),
          median_of(repeats, [&] {
            pipeline.stages.front()["sensitivity"].numbers.front() += 0.001;
            return flag();
          })};
}

}  // namespace rfiscope::bench
