#include "workflows/flagging.h"

#include <algorithm>

#include "analysis/strengths.h"
#include "config/pipeline_file.h"
#include "core/resources.h"
#include "core/text.h"
#include "engine/first_pass.h"
#include "observation/group_sampling.h"
#include "observation/waterfall_stream.h"
#include "stages/roles.h"
#include "workflows/flag_saver.h"
#include "workflows/prediction_labeller.h"

namespace rfiscope {
namespace {

constexpr double kFirstPassShare = 0.3;
constexpr double kWritingShare = 0.1;
/// About so many samples are compared with noise.
constexpr std::int64_t kSamplesToJudge = 8'000'000;
/// The copies of an image that go to a network and come back.
constexpr int kImagesOfNetwork = 2;

void require_labels_in_place(const Pipeline& pipeline, const Observation& observation,
                             const FlagOptions& options) {
  if (observation.groups().front().cube)
    throw Error("Flaggers do not take a cube; leave out --cube.");
  std::set<std::tuple<Triple, bool>> seen;
  for (const WaterfallGroup& group : observation.groups()) {
    if (!seen.emplace(group.layout().extents(), group.complex).second) continue;
    PipelineBatch batch =
        PipelineBatch::dry_run(group.layout(), observation.largest(), group.info());
    for (int stage = 0; stage < std::ssize(pipeline.stages); ++stage) {
      batch = run_stage(pipeline, stage, batch).front();
      if (batch.state.moved || batch.state.may_drop) {
        throw StageError(
            stage_warning(pipeline, stage,
                          "it moves or drops samples, so the labels after it are not the "
                          "file's; put the flaggers before it."));
      }
      if (batch.state.injected && (options.output || options.in_place)) {
        throw StageError(stage_warning(pipeline, stage,
                                       "its RFI is not in the file, so the flags cannot be saved; "
                                       "switch it off, or only score them."));
      }
    }
    if (options.scored && !batch.state.flagged && !options.predictions)
      throw Error("The pipeline has no flagger to score; add one, or use the flag preset.");
  }
}

void require_network_can_flag(const Pipeline& pipeline, const WaterfallGroup& group, Shape largest,
                              const FlagOptions& options) {
  const Plan plan = plan_waterfall(pipeline, group.image_layout(), largest, group.info());
  require_network_input(plan.layouts.front(), plan.state);
  Pipeline after_moving = pipeline;
  after_moving.stages.erase(
      after_moving.stages.begin(),
      after_moving.stages.begin() + labelling_stages_in_place(pipeline, group, largest));
  if (options.truth() == Truth::known_rfi && has_enabled(after_moving, Role::injects_rfi))
    throw Error(
        "The pipeline injects RFI after a stage that moves samples, so it cannot be scored; put "
        "inject first.");
  if (plan.state.injected && (options.output || options.in_place))
    throw Error(
        "The pipeline injects RFI that is not in the file, so its flags cannot be both scored and "
        "saved; leave out --score, or switch inject off.");
}

/// Returns the stages that are to run, and throws an Error if they cannot give flags.
Pipeline stages_to_run(Pipeline pipeline, const Observation& observation,
                       const FlagOptions& options) {
  if (options.network) {
    pipeline = for_network(pipeline, options.truth());
    require_network_can_flag(pipeline, observation.groups().front(), observation.largest(),
                             options);
    return pipeline;
  }
  pipeline.stages.resize(labelling_stages(pipeline));
  pipeline.scored = options.scored;
  require_labels_in_place(pipeline, observation, options);
  return pipeline;
}

/// Adds a batch of flagged waterfalls to what is saved and reported.
class FlagCollector {
 public:
  FlagCollector(const FlagOptions& options, const Tiling& tiling, FlagSaver& saver,
                FlagReport& report)
      : counted_(kLabelled | (options.flags_invalid ? kInvalid : 0)),
        judged_(sample_group_indices(tiling.units(), kSamplesToJudge, 3)),
        tiling_(tiling),
        saver_(saver),
        report_(report) {}

  const Occupancy& all() const { return all_; }

  /// `images` are some of the `waterfalls`, which entered the pipeline as `start`.
  void add(const WaterfallBatch& waterfalls, const PipelineBatch& start, PipelineBatch& images) {
    images.drop_margins();
    if (report_.score) report_.score->add(images);
    const std::int64_t each = images.layout().samples();
    const Buffer<MaskBits> masks =
        images.backend().on_host(images.pixels.resolve().masks, images.count() * each);
    for (int i = 0; i < images.count(); ++i) {
      const int waterfall = images.geometry.traces()[i].origin.image;
      const auto [unit, pol] = waterfalls.id(waterfall);
      const WaterfallGroup& group = waterfalls.group(waterfall);
      const Tile place = group.place();
      const MaskBits* own = masks.get() + i * each;
      saver_.put({tiling_.owner(unit), pol}, place, own, counted_);
      all_.merge(occupancy_of(place, own, counted_));
      if (report_.occupancies) report_.occupancies->add(group, own, counted_);
      if (std::ranges::binary_search(judged_, unit))
        report_.noise_likeness.add(start.slice(waterfall, 1), images.slice(i, 1));
      if (place.own.corner() == Point()) ++report_.waterfalls;
    }
  }

 private:
  MaskBits counted_;
  std::vector<int> judged_;  ///< The units that are compared with noise.
  const Tiling& tiling_;
  FlagSaver& saver_;
  FlagReport& report_;
  Occupancy all_;
};

}  // namespace

std::string FlagReport::summary(const FlagOptions& options) const {
  std::string text = fmt::format("{:.3g}% of the samples in {} are flagged", 100 * flagged_share,
                                 count_of(waterfalls, "waterfall"));
  if (options.network) text += " with " + options.network->network.name();
  if (options.output) return text + ", in " + options.output->string() + ".";
  return text + (options.in_place ? ", in place; 'rfiscope flag --restore' undoes it."
                                  : "; nothing was saved.");
}

FlagReport flag_observation(Observation& observation, Pipeline pipeline, Backend& backend,
                            const FlagOptions& options, const Progress& progress) {
  pipeline = stages_to_run(std::move(pipeline), observation, options);
  // The comparison with noise takes the memory of a whitening, and the weights.
  Pipeline planned = pipeline;
  if (!needs_weights(pipeline))
    planned.stages.emplace(planned.stages.begin(), stage_type("whiten"));
  WaterfallSource source{observation, options.edits,
                         plan_memory(observation, planned, backend, options.memory,
                                     options.network ? kImagesOfNetwork : 0)};
  if (!options.only_groups.empty()) {
    source.groups = options.only_groups;
    source.largest = largest_of(source.groups);
  }
  std::optional<PredictionLabeller> predictions;
  if (options.predictions || options.network) predictions.emplace(observation, options);
  FlagSaver saver(observation, options);
  FlagReport report;
  if (options.scored) report.score.emplace();
  if (options.with_occupancies) report.occupancies.emplace();

  const double prepared =
      needs_first_pass(pipeline) && observation.groups().front().baseline.known() ? kFirstPassShare
                                                                                  : 0;
  pipeline = run_first_passes(pipeline, source, backend, part_of(progress, 0, prepared));
  const Tiling tiling =
      prepare_tiles(pipeline, source, backend, part_of(progress, prepared, prepared));
  const Pipeline flaggers = options.network ? Pipeline() : pipeline;
  // RFI that was injected into a dataset has no strength in the file's samples.
  const bool measures_strengths =
      options.scored && !(predictions && predictions->has_injected_rfi());
  const bool keep_own_flags = !observation.input().labels.empty() && !options.scored_as_in_training;
  FlagCollector collector(options, tiling, saver, report);
  std::vector<StageWarning> warnings;
  WaterfallStream stream = stream_to(
      backend, source.narrowed(tiling.units()), part_of(progress, prepared, 1 - kWritingShare),
      {.with_label_info = options.scored || keep_own_flags || predictions,
       .keep_own_flags = keep_own_flags});
  while (std::optional<WaterfallBatch> waterfalls = stream.next()) {
    if (predictions)
      predictions->label(*waterfalls, pipeline, tiling, backend, stream.progress(), warnings);
    PipelineBatch start = start_batch(backend, *waterfalls);
    if (measures_strengths) measure_strengths(start);
    run_pipeline(
        flaggers, start, [&](PipelineBatch& images) { collector.add(*waterfalls, start, images); },
        Fusion::on, &warnings);
  }
  saver.write(fmt::format("Flagged by rfiscope {} with {}{} and this pipeline:\n{}",
                          program_version(), predictions ? predictions->description() + ", " : "",
                          count_of(std::ssize(options.edits), "edit"), to_yaml(pipeline)),
              part_of(progress, 1 - kWritingShare, 1));
  report.flagged_share = collector.all().share();
  for (const StageWarning& warning : warnings) report.warnings.push_back(warning.sentence);
  if (predictions) predictions->report(report, collector.all().samples);
  return report;
}

}  // namespace rfiscope
