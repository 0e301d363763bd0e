#include "workflows/train.h"

#include "core/lists.h"
#include "core/text.h"
#include "formats/simulator/simulator.h"
#include "observation/group_sampling.h"
#include "stages/flagging/relabel.h"
#include "stages/roles.h"
#include "workflows/export_plan.h"

namespace rfiscope {
namespace {

/// The share of one network's time that goes to scoring it.
constexpr double kScoringShare = 0.1;
/// A network is scored on about one held-out sample for so many that it has trained on.
constexpr int kTrainedPerScored = 10;

std::vector<Stage> labelling_of(const Pipeline& pipeline) {
  std::vector<Stage> stages(pipeline.stages.begin(),
                            pipeline.stages.begin() + labelling_stages(pipeline));
  std::erase_if(stages, [](const Stage& stage) { return !stage.enabled; });
  return stages;
}

/// Gives the other pipelines the first one's stages up to its last label, and its seed. Returns
/// whether any had labelled differently.
bool share_labels(std::vector<NamedPipeline>& pipelines) {
  const NamedPipeline& first = pipelines.front();
  const std::vector<Stage> shared = labelling_of(first.pipeline);
  // `blank` only takes labels away, and leaves the values for the others' stages to work on.
  const auto changing = std::ranges::find_if(shared, [](const Stage& stage) {
    return !stage.type->changes_labels() && !stage.is("blank");
  });
  bool differed = false;
  for (auto& [name, pipeline] : std::span(pipelines).subspan(1)) {
    pipeline.seed = first.pipeline.seed;
    if (labelling_of(pipeline) == shared) continue;
    if (changing != shared.end())
      throw Error(
          "{} labels after {}, so {} cannot be given the same labels; move its flaggers and inject "
          "before that stage.",
          first.name, changing->name, name);
    std::erase_if(pipeline.stages, [&](const Stage& stage) {
      return stage.type->changes_labels() || std::ranges::count(shared, stage) > 0;
    });
    pipeline.stages.insert(pipeline.stages.begin(), shared.begin(), shared.end());
    differed = true;
  }
  return differed;
}

std::vector<LabelSource> sources_of_labels(const Observation& observation, const Pipeline& pipeline,
                                           const Edits& edits) {
  using enum LabelSource;
  std::set<LabelSource> sources;
  for (const Catalogue* file : observation.files()) {
    sources.insert(!observation.input().labels.empty()        ? label_files
                   : file->telescope == Simulator::kTelescope ? simulated
                                                              : flags);
  }
  for (const Stage& stage : labelling_of(pipeline)) {
    if (stages::replaces_labels(stage)) sources.clear();
    if (stage.type->changes_labels())
      sources.insert(stage.type->role == Role::injects_rfi ? injected : flagger);
  }
  if (!edits.empty()) sources.insert(painted);
  return {sources.begin(), sources.end()};
}

/// The split to score on: the one called "test", or else the last that is not trained on.
int held_out_part(const ExportPlan& plan) {
  const std::vector<DatasetHeader::Part>& parts = plan.header.parts;
  const auto test = std::ranges::find(parts, "test", &DatasetHeader::Part::name) - parts.begin();
  if (test == plan.training_part)
    throw UsageError("The split 'test' would be trained on; call the one to train on 'train'.");
  if (test < std::ssize(parts)) return static_cast<int>(test);
  const int last = static_cast<int>(parts.size()) - 1;
  return last == plan.training_part ? last - 1 : last;
}

ExportPlan plan_training(const Observation& observation, const NamedPipeline& named,
                         const TrainOptions& options, bool is_one_of_several) {
  try {
    ExportPlan plan = plan_export(observation, observation.groups(), named.pipeline,
                                  {.splitting = options.splitting}, options.edits);
    require_network_input(plan.plan.layouts.front(), plan.plan.state);
    if (plan.plan.state.unlabelled_by != nullptr)
      throw Error("There is no label to learn from, since {} clears them; switch it off.",
                  plan.plan.state.unlabelled_by);
    return plan;
  } catch (const Error& problem) {
    if (!is_one_of_several) throw;
    throw Error("{}: {}", named.name, problem.what());
  }
}

std::int64_t scored_samples(const TrainReport::Result& result) {
  const Score& score = result.runs.front().held_out.score.value();
  return score.hits + score.misses + score.false_flags + score.clean;
}

}  // namespace

SeedScatter TrainReport::Result::f1() const {
  std::vector<double> scores;
  scores.reserve(runs.size());
  for (const Run& run : runs) scores.push_back(run.held_out.score.value().f1());
  return SeedScatter(scores);
}

std::string TrainReport::Result::in_words() const {
  const SeedScatter scatter = f1();
  return fmt::format("{}: F1 {:.3f} ± {:.3f} over {}", name, scatter.mean, scatter.deviation,
                     count_of(scatter.seeds, "seed"));
}

auto TrainReport::best() const -> const Result& {
  return *std::ranges::max_element(results, {},
                                   [](const Result& result) { return result.f1().mean; });
}

std::string TrainReport::truth_in_words() const {
  constexpr std::array kWords{"simulated RFI", "any flags in the files", "the label files",
                              "injected RFI",  "a flagger's labels",     "painted labels"};
  std::vector<std::string> words;
  words.reserve(truth.size());
  for (const LabelSource source : truth) words.emplace_back(kWords.at(static_cast<int>(source)));
  const bool by_flagger = std::ranges::count(truth, LabelSource::flagger) > 0;
  return fmt::format("The truth is {}{}.", list_of(words, "and"),
                     by_flagger ? ", so the network is also judged by the flagger's mistakes" : "");
}

std::vector<std::string> TrainReport::verdicts() const {
  std::vector<std::string> sentences;
  const Result& first = results.front();
  for (const Result& other : std::span(results).subspan(1)) {
    const Difference difference(first.f1(), other.f1());
    const std::string figure =
        fmt::format("F1 {:+.3f} ± {:.3f}", difference.gain, difference.margin);
    sentences.push_back(
        difference.exceeds_scatter()
            ? fmt::format("{} is {} than {} ({}), by more than the scatter between seeds.",
                          other.name, difference.gain > 0 ? "better" : "worse", first.name, figure)
            : fmt::format("{} and {} cannot be told apart ({}): the difference is within the "
                          "scatter between seeds.",
                          other.name, first.name, figure));
  }
  return sentences;
}

TrainReport train_networks(Observation& observation, std::vector<NamedPipeline> pipelines,
                           const Network::Host& host, Backend& backend, const TrainOptions& options,
                           const std::function<void(const Loss&)>& report_loss,
                           const Progress& progress) {
  const Splitting& splitting = options.splitting;
  if (splitting.shares.size() < 2)
    throw UsageError("Training needs a second split to hold out, as in train=0.8,test=0.2.");
  TrainReport report;
  if (share_labels(pipelines))
    report.warnings.push_back(fmt::format(
        "The pipelines label differently, so all were given the flaggers and injection of {}.",
        pipelines.front().name));
  report.truth = sources_of_labels(observation, pipelines.front().pipeline, options.edits);

  ExportPlan plan;
  for (const NamedPipeline& named : pipelines) {
    plan = plan_training(observation, named, options, pipelines.size() > 1);
    for (const std::string& warning : plan.warnings) add_once(report.warnings, warning);
    for (const StageWarning& warning : plan.plan.warnings)
      add_once(report.warnings, warning.sentence);
  }
  const std::vector<WaterfallGroup> held_out = sample_groups(
      plan.parts[held_out_part(plan)].split,
      std::int64_t{options.effort.steps} * options.effort.samples_per_step / kTrainedPerScored);
  const std::string by = Splitting::kByNames.at(static_cast<int>(splitting.by));

  const double share = 1.0 / static_cast<double>(pipelines.size()) / options.seeds;
  double done = 0;
  for (int index = 0; const auto& [name, pipeline] : pipelines) {
    TrainReport::Result& result = report.results.emplace_back(TrainReport::Result{name});
    const TrainingData data{observation.input(),
                            options.edits,
                            pipeline,
                            plan.header.parts[plan.training_part].name,
                            splitting.shares_in_words(),
                            by,
                            splitting.gap};
    for (int run = 0; run < options.seeds; ++run, done += share) {
      const double trained = done + (1 - kScoringShare) * share;
      const Network network = Network::train(
          host, data, options.effort, options.seed + run,
          [&](int step, double loss) { report_loss({index, run, step, loss}); },
          part_of(progress, done, trained));
      const FlagOptions scoring{.scored = true,
                                .with_occupancies = true,
                                .memory = options.memory,
                                .edits = options.edits,
                                .network = NetworkUse{network},
                                .scored_as_in_training = true,
                                .only_groups = held_out};
      result.runs.push_back({network, flag_observation(observation, pipeline, backend, scoring,
                                                       part_of(progress, trained, done + share))});
    }
    ++index;
  }

  const FlagReport& first = report.results.front().runs.front().held_out;
  report.held_out = fmt::format("{} of held-out {}s", count_of(first.waterfalls, "waterfall"), by);
  if (first.score->hits + first.score->misses == 0)
    report.warnings.emplace_back(
        "No held-out sample is labelled, so the scores say nothing; add an inject stage, or split "
        "in another way.");
  for (const TrainReport::Result& result : report.results) {
    for (const std::string& warning : result.runs.front().held_out.warnings)
      add_once(report.warnings, warning);
    if (scored_samples(result) != scored_samples(report.results.front()))
      report.warnings.push_back(fmt::format(
          "{} was scored on {} samples and {} on {}, since they blank or leave out different ones.",
          result.name, scored_samples(result), pipelines.front().name,
          scored_samples(report.results.front())));
  }
  return report;
}

}  // namespace rfiscope
