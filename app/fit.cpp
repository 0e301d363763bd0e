// `rfiscope fit`: fits the channels' ranges, mean and std to the data, and saves the pipeline.

#include "workflows/fit.h"

#include "app/commands.h"
#include "app/console.h"
#include "config/pipeline_file.h"

namespace rfiscope {

void commands::fit(const Arguments& arguments) {
  const Pipeline pipeline = arguments.load_pipeline();
  arguments.require_distinct_output(true);
  Observation observation = open_observation(arguments.input);
  const Edits edits = open_edits(arguments, observation);
  PendingFile file(arguments.output, arguments.existing);
  const std::unique_ptr<Backend> backend =
      start_backend(arguments, Demand::of_pipeline(pipeline, observation.groups()));
  const Fit fitted =
      with_progress("Fitting with " + backend->name(), [&](const Progress& progress) {
        return fit_to_observation(observation, pipeline, *backend,
                                  Memory::within(arguments.input.memory), edits, progress,
                                  arguments.keep_ranges ? FitRanges::kept : FitRanges::renewed);
      });
  file.write(to_yaml(fitted.pipeline));
  file.commit();
  fmt::print("{}\nWrote the pipeline to {}.\n", fitted.summary, arguments.output.string());
}

}  // namespace rfiscope
