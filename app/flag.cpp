// `rfiscope flag`: saves or scores the flags of flaggers or a network, or restores the old ones.

#include <fmt/ranges.h>

#include "app/commands.h"
#include "app/console.h"
#include "app/flag_json.h"
#include "core/text.h"
#include "flags/restore.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

void check_usage(const Arguments& arguments) {
  const std::array ways{!arguments.output.empty(), arguments.in_place, arguments.restore};
  const auto chosen = std::ranges::count(ways, true);
  if (chosen > 1) throw UsageError("-o, --in-place and --restore exclude each other; give one.");
  if (chosen == 0 && !arguments.score)
    throw UsageError("Say what to do with the flags: -o FILE, --in-place or --score.");
  if ((arguments.in_place || arguments.restore) && arguments.input.files.empty())
    throw UsageError("--in-place and --restore need a file.");
  if (arguments.inference && !arguments.predictions && !arguments.model)
    throw UsageError("--inference would leave out the flaggers; flag without it.");
  const bool says_more = arguments.score || arguments.json || arguments.pipeline ||
                         arguments.edits || arguments.predictions || arguments.model ||
                         !arguments.settings.empty() || !arguments.input.labels.empty() ||
                         arguments.input.selection != Selection();
  if (arguments.restore && says_more)
    throw UsageError("--restore undoes all of the last run; give it only the files.");
}

void restore(const Input& input) {
  const std::vector<std::string> lines = with_progress("Restoring", [&](const Progress& progress) {
    return restore_flags(input.files, input.format, progress);
  });
  fmt::print("{}\n", fmt::join(lines, "\n"));
}

}  // namespace

void commands::flag(const Arguments& arguments) {
  check_usage(arguments);
  if (arguments.restore) {
    restore(arguments.input);
    return;
  }
  FlagOptions options{.existing = arguments.existing,
                      .in_place = arguments.in_place,
                      .scored = arguments.score,
                      .with_occupancies = arguments.json,
                      .flags_invalid = arguments.apply.empty(),
                      .predictions = arguments.predictions};
  if (!arguments.output.empty()) {
    arguments.require_distinct_output();
    options.output = arguments.output;
  }
  if (arguments.model) options.network = load_model(arguments);
  const Pipeline pipeline =
      arguments.load_pipeline(options.network ? options.network->network.pipeline() : std::nullopt);
  if (options.network && !suits(pipeline, options.network->network))
    warn(
        fmt::format("This pipeline makes other images than the one that {} was trained with, so "
                    "its flags may be wrong.",
                    options.network->network.name()));
  Input input = arguments.input;
  if (!arguments.apply.empty()) input.labels = arguments.apply;
  Observation observation = open_observation(input);
  options.edits = open_edits(arguments, observation);
  if (!options.network && !options.predictions && !options.scored &&
      labelling_stages(pipeline) == 0 && input.labels.empty() && options.edits.empty())
    warn("The pipeline has no flagger, so no RFI is looked for; add one, or use the flag preset.");
  const std::unique_ptr<Backend> backend =
      start_backend(arguments, Demand::of_residuals(samples_of(observation.groups())));
  options.memory = Memory::within(arguments.input.memory);
  const FlagReport report =
      with_progress("Flagging with " + backend->name(), [&](const Progress& progress) {
        return flag_observation(observation, pipeline, *backend, options, progress);
      });

  for (const std::string& warning : report.warnings) warn(warning);
  if (report.score && report.score->hits + report.score->misses == 0)
    warn(
        "There are no true labels, so every flag counts as false; give some with --labels, or add "
        "an inject stage.");
  if (arguments.json) {
    print_json(to_json(report));
    return;
  }
  fmt::print("{}\n", report.summary(options));
  if (report.score) print_score(*report.score);
  fmt::print("In the residual, {}.\n", report.noise_likeness.in_words());
}

}  // namespace rfiscope
