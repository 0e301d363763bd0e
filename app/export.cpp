#include "engine/export.h"

#include "app/commands.h"
#include "app/console.h"

namespace rfiscope {

void commands::export_dataset(const Arguments& arguments) {
  const Pipeline pipeline = arguments.load_pipeline();
  require_distinct(arguments.output, std::vector<Path>{arguments.pipeline.value_or("")});
  Observation observation = open_observation(arguments.input);
  const std::unique_ptr<Backend> backend = make_backend(arguments.device);
  const ExportReport report = [&] {
    ProgressLine line("Exporting with " + backend->name());
    return rfiscope::export_dataset(
        observation, pipeline, *backend,
        {arguments.output, arguments.existing, Memory::within(arguments.input.memory)},
        std::ref(line));
  }();
  for (const std::string& warning : report.warnings) warn(warning);
  fmt::print("{}\n", report.summary(arguments.output));
}

}  // namespace rfiscope
