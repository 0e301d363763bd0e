// `rfiscope train`: trains the built-in U-Net, scores it, and compares pipelines by that score.

#include "workflows/train.h"

#include <fmt/ranges.h>

#include "app/commands.h"
#include "app/console.h"
#include "app/flag_json.h"
#include "config/pipeline_file.h"
#include "core/text.h"

namespace rfiscope {
namespace {

TrainOptions train_options(const Arguments& arguments) {
  const bool compares = !arguments.compared.empty();
  TrainOptions options{
      .effort = arguments.quick ? TrainingEffort::quick() : TrainingEffort(),
      .seed = arguments.training_seed,
      .seeds = arguments.seeds.value_or(compares ? TrainOptions::kComparisonSeeds : 1)};
  if (compares && options.seeds < 2)
    throw UsageError("--compare needs 2 seeds or more, to measure the scatter between them.");
  if (arguments.inference)
    throw UsageError("--inference leaves out what training needs; train without it.");
  options.effort.augments = !arguments.as_is;
  options.effort.size = arguments.size.value_or(options.effort.size);
  options.effort.steps = arguments.steps.value_or(options.effort.steps);
  const Splitting& given = arguments.recipe.splitting;
  options.splitting = {given.shares.empty() ? options.splitting.shares : given.shares, given.by,
                       given.gap};
  return options;
}

std::vector<NamedPipeline> pipelines_to_train(const Arguments& arguments) {
  std::vector<NamedPipeline> pipelines{{arguments.pipeline_name(), arguments.load_pipeline()}};
  if (!arguments.settings.empty()) pipelines.front().name += " with --set";
  for (const std::string& name : arguments.compared) {
    std::vector<std::string> notes;
    pipelines.push_back({name, load_pipeline(name, &notes)});
    std::ranges::for_each(notes, warn);
  }
  return pipelines;
}

Json to_json(const TrainReport& report) {
  const TrainReport::Run& chosen = report.best().runs.front();
  Json json = rfiscope::to_json(chosen.held_out);
  json.update({{"threshold", chosen.network.threshold()}, {"pipeline", report.best().name}});
  for (const LabelSource source : report.truth)
    json["truth"].push_back(kLabelSources.at(static_cast<int>(source)));
  for (const TrainReport::Result& result : report.results) {
    Json entry{{"pipeline", result.name},
               {"mean_f1", result.f1().mean},
               {"f1_deviation", result.f1().deviation}};
    for (const TrainReport::Run& run : result.runs)
      entry["f1_by_seed"].push_back(run.held_out.score->f1());
    if (&result != &report.results.front()) {
      const Difference difference(report.results.front().f1(), result.f1());
      entry.update({{"difference", difference.gain},
                    {"margin", difference.margin},
                    {"exceeds_scatter", difference.exceeds_scatter()}});
    }
    json["pipelines"].push_back(entry);
  }
  return json;
}

void print_curve(const PrecisionRecall& curve) {
  std::array<std::string, 3> lines{"threshold", "precision", "recall   "};
  constexpr int kApart = PrecisionRecall::kSteps / 10;
  for (int step = kApart; step < PrecisionRecall::kSteps; step += kApart) {
    const Score point = curve.at(step);
    const std::array values{PrecisionRecall::threshold_of(step), point.precision(), point.recall()};
    for (std::size_t line = 0; line < lines.size(); ++line)
      lines.at(line) +=
          std::isnan(values.at(line)) ? "      –" : fmt::format("  {:.3f}", values.at(line));
  }
  fmt::print("{}\n", fmt::join(lines, "\n"));
}

void print_report(const TrainReport& report, const TrainOptions& options) {
  const TrainReport::Run& chosen = report.best().runs.front();
  fmt::print("Trained {} for {} on the {}, and scored on {}.\n{}\n",
             count_of(std::ssize(report.results) * options.seeds,
                      fmt::format("{} U-Net", TrainingEffort::kSizes.at(
                                                  static_cast<int>(options.effort.size)))),
             count_of(options.effort.steps, "step"), chosen.network.processor(), report.held_out,
             report.truth_in_words());
  if (options.seeds > 1) {
    for (const TrainReport::Result& result : report.results) fmt::print("{}\n", result.in_words());
    for (const std::string& verdict : report.verdicts()) fmt::print("{}\n", verdict);
    fmt::print("The first network of {}, at", report.best().name);
  }
  fmt::print("{} the threshold {}:\n", options.seeds > 1 ? "" : "At", chosen.network.threshold());
  print_score(chosen.held_out.score.value());
  print_curve(chosen.held_out.curve.value());
}

}  // namespace

void commands::train(const Arguments& arguments) {
  TrainOptions options = train_options(arguments);
  const std::vector<NamedPipeline> pipelines = pipelines_to_train(arguments);
  // Python starts while the files are opened.
  const Network::Host host(arguments.python, arguments.device);
  std::optional<PendingFile> file;
  if (!arguments.output.empty()) {
    arguments.require_distinct_output();
    Network::require_savable(host, arguments.output, ignore_progress);
  }
  Observation observation = open_observation(arguments.input);
  options.edits = open_edits(arguments, observation);
  const std::unique_ptr<Backend> backend = start_backend(arguments, {});
  options.memory = Memory::within(arguments.input.memory);

  const TrainReport report = with_progress("Training", [&](const Progress& progress) {
    if (!arguments.output.empty()) file.emplace(arguments.output, arguments.existing);
    TrainReport made = train_networks(
        observation, pipelines, host, *backend, options, [](const Loss& /*loss*/) {}, progress);
    const Network& network = made.best().runs.front().network;
    if (file) network.save(*file, network.threshold(), part_of(progress, 1, 1));
    return made;
  });
  for (const std::string& warning : report.warnings) warn(warning);
  if (arguments.json) {
    print_json(to_json(report));
    return;
  }
  print_report(report, options);
  if (file) fmt::print("Wrote the network to {}.\n", arguments.output.string());
}

}  // namespace rfiscope
