#include "workflows/prediction_labeller.h"

#include "config/pipeline_file.h"
#include "engine/run_stream.h"
#include "stages/roles.h"

namespace rfiscope {

PredictionLabeller::PredictionLabeller(const Observation& observation, const FlagOptions& options)
    : options_(options),
      threshold_(options.network ? options.network->threshold : options.predictions->threshold) {
  if (options.network) return;
  stored_.emplace(*options.predictions, observation);
  if (options.output)
    require_distinct(*options.output,
                     std::array{options.predictions->predictions, options.predictions->dataset});
  if (has_injected_rfi() && (options.output || options.in_place)) {
    throw Error(
        "{} has injected RFI, which is not in the file, so its predictions can only be scored; "
        "export with --inference to flag.",
        stored_->dataset().path().string());
  }
}

bool PredictionLabeller::has_injected_rfi() const {
  if (!stored_ || stored_->dataset().header().pipeline.empty()) return false;
  const Dataset& dataset = stored_->dataset();
  return has_enabled(parse_pipeline(dataset.header().pipeline, dataset.root().string()),
                     Role::injects_rfi);
}

void PredictionLabeller::label(WaterfallBatch& waterfalls, const Pipeline& pipeline,
                               const Tiling& tiling, Backend& backend, const Progress& progress,
                               std::vector<StageWarning>& warnings) {
  const Tile place = waterfalls.groups.front().place();
  std::optional<Inference> inference;
  if (options_.network) {
    inference.emplace(*options_.network, options_.truth(), place);
    const int in_place =
        labelling_stages_in_place(pipeline, waterfalls.groups.front(), waterfalls.largest);
    const auto predict = [&](PipelineBatch& images) {
      inference->add_images(images, in_place < labelling_stages(pipeline), part_of(progress, 0, 0));
    };
    const auto make_images = [&](PipelineBatch& labelled) {
      inference->add_labelled(labelled);
      run_stages(pipeline, {in_place, static_cast<int>(pipeline.stages.size()) - in_place},
                 labelled, predict, Fusion::on, &warnings);
    };
    PipelineBatch start = start_batch(backend, waterfalls);
    start.geometry.coverage = Coverage::all_held;
    run_stages(pipeline, {0, in_place}, std::move(start), make_images, Fusion::on, &warnings);
  }

  for (int waterfall = 0; waterfall < waterfalls.samples.count; ++waterfall) {
    const std::int64_t first = waterfall * waterfalls.samples.layout.samples();
    LabelInfo* label_info = waterfalls.label_info.get() + first;
    const auto [unit, pol] = waterfalls.id(waterfall);
    PredictedWaterfall predicted;
    if (inference) {
      predicted.values = inference->finish(waterfall, label_info);
    } else {
      predicted = stored_->of(waterfalls.group(waterfall), pol);
      predicted.record_truth(label_info);
    }
    const WaterfallId id{tiling.owner(unit), pol};
    apply(predicted.values, place, waterfalls.samples.masks.get() + first, label_info,
          disagreements_.try_emplace(id, Disagreement{id}).first->second);
  }
}

void PredictionLabeller::apply(std::span<const float> predictions, const Tile& place,
                               MaskBits* masks, LabelInfo* label_info, Disagreement& disagreement) {
  const Region own = place.own_within();
  for (int row = own.rows.first; row < own.rows.end(); ++row) {
    const std::int64_t first = place.held.shape().offset({row, own.cols.first});
    for (std::int64_t at = first; at < first + own.cols.count; ++at) {
      if (std::isnan(predictions[at]) && masks[at] == 0) ++unpredicted_;
      if (std::isnan(predictions[at]) || masks[at] >= kInvalid || (label_info[at] & kPainted) != 0)
        continue;
      const bool found = predictions[at] >= threshold_;
      if (found) {
        masks[at] = kLabelled;
        label_info[at] |= kFound;
      }
      if (!options_.scored) continue;
      const bool is_rfi = (label_info[at] & kTrue) != 0;
      curve_.add(predictions[at], is_rfi);
      if (found != is_rfi) ++(found ? disagreement.false_flags : disagreement.misses);
    }
  }
}

void PredictionLabeller::report(FlagReport& report, std::int64_t samples) const {
  if (options_.scored && curve_.is_of_probabilities()) report.curve = curve_;
  for (const auto& [id, disagreement] : disagreements_) {
    if (disagreement.samples() > 0) report.disagreements.push_back(disagreement);
  }
  std::ranges::stable_sort(report.disagreements, std::greater(), &Disagreement::samples);
  if (unpredicted_ == 0) return;
  const double percent = 100 * static_cast<double>(unpredicted_) / static_cast<double>(samples);
  report.warnings.push_back(
      stored_
          ? fmt::format("The dataset does not cover some unflagged samples ({:.3g}% of the "
                        "selection), which stay unflagged and are not scored; one exported with "
                        "--inference covers all that its pipeline does not blank.",
                        percent)
          : fmt::format("The pipeline blanks or leaves out some unflagged samples ({:.3g}% of the "
                        "selection), so the network does not judge those.",
                        percent));
}

std::string PredictionLabeller::description() const {
  return fmt::format("{} from {} on",
                     stored_ ? "the predictions " + options_.predictions->predictions.string()
                             : "the predictions of " + options_.network->network.name(),
                     threshold_);
}

}  // namespace rfiscope
