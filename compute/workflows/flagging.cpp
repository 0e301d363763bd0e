#include "workflows/flagging.h"

#include <algorithm>

#include "analysis/strengths.h"
#include "config/pipeline_file.h"
#include "core/resources.h"
#include "core/text.h"
#include "engine/first_pass.h"
#include "observation/waterfall_stream.h"
#include "stages/roles.h"
#include "workflows/flag_saver.h"

namespace rfiscope {
namespace {

constexpr double kFirstPassShare = 0.3;
constexpr double kWritingShare = 0.1;
/// About so many samples are compared with noise.
constexpr std::int64_t kSamplesToJudge = 8'000'000;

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

bool has_injected_rfi(const Dataset& dataset) {
  const std::string& yaml = dataset.header().pipeline;
  return !yaml.empty() && std::ranges::any_of(parse_pipeline(yaml, dataset.root().string()).stages,
                                              [](const Stage& stage) {
                                                return stage.enabled &&
                                                       stage.type->role == Role::injects_rfi;
                                              });
}

/// Labels a network's predictions as a flagger would. Returns how many unflagged samples have none.
std::int64_t add_predictions(WaterfallBatch& waterfalls, const Predictions& predictions,
                             double threshold) {
  std::int64_t unpredicted = 0;
  const Region own = waterfalls.groups.front().place().own_within();
  const std::size_t cols = waterfalls.samples.layout.shape.cols;
  MaskBits* bits = waterfalls.samples.masks.get();
  LabelInfo* info = waterfalls.label_info.get();
  for (int waterfall = 0; waterfall < waterfalls.samples.count; ++waterfall) {
    const PredictedWaterfall predicted =
        predictions.of(waterfalls.group(waterfall), waterfalls.id(waterfall).pol);
    predicted.record_truth(info);
    for (std::size_t at = 0; at < predicted.values.size(); ++at) {
      if (std::isnan(predicted.values[at]) && bits[at] == 0 &&
          own.contains({static_cast<int>(at / cols), static_cast<int>(at % cols)}))
        ++unpredicted;
      if (predicted.values[at] >= threshold && bits[at] < kInvalid) {
        bits[at] = kLabelled;
        info[at] |= kFound;
      }
    }
    bits += waterfalls.samples.layout.samples();
    info += waterfalls.samples.layout.samples();
  }
  return unpredicted;
}

}  // namespace

std::string FlagReport::summary(const FlagOptions& options) const {
  std::string text = fmt::format("{:.3g}% of the samples in {} are flagged", 100 * flagged_share,
                                 count_of(waterfalls, "waterfall"));
  if (options.output) return text + ", in " + options.output->string() + ".";
  return text + (options.in_place ? ", in place; 'rfiscope flag --restore' undoes it."
                                  : "; nothing was saved.");
}

FlagReport flag_observation(Observation& observation, Pipeline pipeline, Backend& backend,
                            const FlagOptions& options, const Progress& progress) {
  pipeline.stages.resize(labelling_stages(pipeline));
  pipeline.scored = options.scored;
  require_labels_in_place(pipeline, observation, options);
  // The comparison with noise takes the memory of a whitening, and the weights.
  Pipeline planned = pipeline;
  if (!needs_weights(pipeline))
    planned.stages.emplace(planned.stages.begin(), stage_type("whiten"));
  const PassSizes sizes = plan_memory(observation, planned, backend, options.memory);
  std::optional<Predictions> predictions;
  if (options.predictions) {
    predictions.emplace(*options.predictions, observation);
    if (options.output)
      require_distinct(*options.output,
                       std::array{options.predictions->predictions, options.predictions->dataset});
  }
  const bool injected = predictions && has_injected_rfi(predictions->dataset());
  if (injected && (options.output || options.in_place)) {
    throw Error(
        "{} has injected RFI, which is not in the file, so its predictions can only be scored; "
        "export with --inference to flag.",
        predictions->dataset().path().string());
  }
  const bool keep_own_flags = !observation.input().labels.empty();
  const MaskBits counted = kLabelled | (options.flags_invalid ? kInvalid : 0);
  std::int64_t unpredicted = 0;
  FlagSaver saver(observation, options);
  FlagReport report;
  if (options.scored) report.score.emplace();
  if (options.with_occupancies) report.occupancies.emplace();
  std::vector<StageWarning> warnings;
  Occupancy all;

  const double prepared =
      needs_first_pass(pipeline) && observation.groups().front().baseline.known() ? kFirstPassShare
                                                                                  : 0;
  pipeline = run_first_passes(pipeline, {observation, options.edits, sizes}, backend,
                              part_of(progress, 0, prepared));
  const WaterfallSource source{observation, options.edits, sizes};
  const Tiling tiling =
      prepare_tiles(pipeline, source, backend, part_of(progress, prepared, prepared));
  const std::vector<int> judged = sample_group_indices(tiling.units(), kSamplesToJudge, 3);
  // The edits are painted below, since they must override the predictions.
  const Edits no_edits;
  WaterfallStream stream({observation, no_edits, sizes, tiling.units()},
                         part_of(progress, prepared, 1 - kWritingShare),
                         {.with_label_info = options.scored || keep_own_flags || predictions,
                          .keep_own_flags = keep_own_flags});
  while (std::optional<WaterfallBatch> waterfalls = stream.next()) {
    if (predictions)
      unpredicted += add_predictions(*waterfalls, *predictions, options.predictions->threshold);
    waterfalls->paint(options.edits);
    PipelineBatch start = start_batch(backend, *waterfalls);
    // Injected RFI has no strength in the file's samples.
    if (options.scored && !injected) measure_strengths(start);

    const auto save = [&](PipelineBatch& images) {
      images.drop_margins();
      if (report.score) report.score->add(images);
      const std::int64_t each = images.layout().samples();
      const Buffer<MaskBits> masks =
          backend.on_host(images.pixels.resolve().masks, images.count() * each);
      for (int i = 0; i < images.count(); ++i) {
        const int waterfall = images.geometry.traces()[i].origin.image;
        const auto [unit, pol] = waterfalls->id(waterfall);
        const WaterfallGroup& group = waterfalls->group(waterfall);
        const Tile place = group.place();
        const MaskBits* own = masks.get() + i * each;
        saver.put({tiling.owner(unit), pol}, place, own, counted);
        all.merge(occupancy_of(place, own, counted));
        if (report.occupancies) report.occupancies->add(group, own, counted);
        if (std::ranges::binary_search(judged, unit))
          report.noise_likeness.add(start.slice(waterfall, 1), images.slice(i, 1));
        if (place.own.corner() == Point()) ++report.waterfalls;
      }
    };
    run_pipeline(pipeline, start, save, Fusion::on, &warnings);
  }
  saver.write(
      fmt::format("Flagged by rfiscope {} with {}{} and this pipeline:\n{}", program_version(),
                  options.predictions ? fmt::format("the predictions {} from {} on, ",
                                                    options.predictions->predictions.string(),
                                                    options.predictions->threshold)
                                      : "",
                  count_of(std::ssize(options.edits), "edit"), to_yaml(pipeline)),
      part_of(progress, 1 - kWritingShare, 1));
  report.flagged_share = all.share();
  for (const StageWarning& warning : warnings) report.warnings.push_back(warning.sentence);
  if (unpredicted > 0) {
    report.warnings.push_back(
        fmt::format("The dataset does not cover {:.3g}% of the selected samples, which keep their "
                    "flags and are not scored; one exported with --inference covers all that its "
                    "pipeline does not blank.",
                    100 * static_cast<double>(unpredicted) / static_cast<double>(all.samples)));
  }
  return report;
}

}  // namespace rfiscope
