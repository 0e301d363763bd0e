// `rfiscope export`: runs the pipeline over an observation and writes a dataset.

#include "workflows/export.h"

#include "app/cluster.h"
#include "app/commands.h"
#include "app/console.h"

namespace rfiscope {

void commands::export_dataset(const Arguments& arguments) {
  const Pipeline pipeline = arguments.load_pipeline();
  arguments.require_distinct_output();
  if (arguments.from_job_array) require_same_array(arguments.output, *arguments.recipe.shard);
  Observation observation = open_observation(arguments.input);
  const Edits edits = open_edits(arguments, observation);
  Demand demand = Demand::of_pipeline(pipeline, observation.groups());
  if (arguments.recipe.shard) demand.cpu_seconds /= arguments.recipe.shard->count;
  const std::unique_ptr<Backend> backend = start_backend(arguments, demand);
  const ExportReport report =
      with_progress("Exporting with " + backend->name(), [&](const Progress& progress) {
        return rfiscope::export_dataset(
            observation, pipeline, *backend,
            {arguments.output, arguments.existing, Memory::within(arguments.input.memory), edits,
             arguments.recipe, arguments.resume, arguments.inference},
            progress);
      });
  for (const std::string& warning : report.warnings) warn(warning);
  fmt::print("{}\n", report.summary());
}

}  // namespace rfiscope
