#include "workflows/export_plan.h"

#include <algorithm>
#include <ranges>

#include "analysis/clipping.h"
#include "config/pipeline_file.h"
#include "config/sam_rfi_config.h"
#include "core/resources.h"
#include "core/text.h"
#include "dataset/sources.h"
#include "flags/edits_file.h"
#include "stages/patches.h"
#include "stages/roles.h"
#include "workflows/command_line.h"
#include "workflows/origins.h"

namespace rfiscope {
namespace {

using Format = Storage::Format;

void require_storable(const Storage& storage, const Plan& plan,
                      std::vector<std::string>& warnings) {
  const Layout& layout = plan.layouts.front();
  if (storage.gzip && storage.format != Format::hdf5)
    throw UsageError("--gzip is for the hdf5 format.");
  if (storage.half && storage.format == Format::torch)
    throw UsageError("--float16 is not for the torch format, which SAM-RFI reads as float32.");
  if (storage.half && layout.complex)
    throw Error(
        "Complex images have no float16; add channels or amplitude, or leave out --float16.");
  if (storage.gzip && layout.bytes() > INT32_MAX)
    throw Error("Images of {} are too large for --gzip; add patches.", describe(layout));
  if (storage.format != Format::torch) return;
  if (layout.depth > 0 || (!layout.complex && plan.state.features.empty()))
    throw Error(
        "The torch format holds channels or complex patches, and these images are {}; add "
        "channels, or use npy.",
        layout.depth > 0 ? "cubes" : "real");
  if (!layout.complex && layout.planes != 3)
    warnings.push_back(
        fmt::format("SAM-RFI reads three channels, and these images have {}.", layout.planes));
}

void add_recipe(CommandLine& line, const Recipe& recipe) {
  const auto& [storage, splitting, shuffle, most, shard] = recipe;
  if (storage.format != Format::hdf5)
    line.add("--format", Storage::kFormats.at(static_cast<int>(storage.format)));
  if (storage.gzip) line.add("--gzip");
  if (storage.half) line.add("--float16");
  if (storage.samples_per_batch != Storage().samples_per_batch)
    line.add("--samples-per-batch", std::to_string(storage.samples_per_batch));
  if (!splitting.shares.empty()) {
    line.add("--split", splitting.shares_in_words());
    line.add("--split-by", Splitting::kByNames.at(static_cast<int>(splitting.by)));
    if (splitting.gap) line.add("--split-gap", std::to_string(*splitting.gap));
  }
  if (shuffle) line.add("--shuffle");
  if (most) line.add("--max-patches", std::to_string(*most));
}

std::string options_of(Input input, const Recipe& recipe) {
  CommandLine line("export");
  input.files.clear();
  input.memory = kDefaultMemory;
  const std::vector<Path> labels = std::exchange(input.labels, {});
  line.add_input(input);
  for (const Path& path : labels) line.add("--labels", base_name(path));
  add_recipe(line, recipe);
  return trimmed(line.text().substr(CommandLine("export").text().size()));
}

/// The pipeline as a dataset records it, which gives the same shape of image on any files.
Pipeline with_fixed_patches(Pipeline pipeline, const Plan& plan) {
  const std::optional<int> stage = adapting_patches(pipeline);
  if (!stage) return pipeline;
  const Shape patch = plan.stage_inputs[*stage + 1].layout.shape;
  const Shape image = plan.layouts.front().shape;
  // Images that are left whole may have many shapes, if a later stage gives them one.
  if (pipeline.stages[*stage].word("small") != "whole" || image == patch ||
      image == patch.transposed())
    fix_patch_shape(pipeline.stages[*stage], patch);
  return pipeline;
}

/// Hashes what identifies an export. Directories are left out, as they may differ between shards.
std::string job_of(const DatasetHeader& header, const Observation& observation,
                   const Edits& edits) {
  Random hash = Random(0)
                    .keyed(program_version())
                    .keyed(header.pipeline)
                    .keyed(header.options)
                    .keyed(to_yaml(edits));
  for (const Path& path : observation.input().paths()) {
    std::error_code directory;
    hash = hash.keyed(base_name(path)).keyed(std::filesystem::file_size(path, directory));
  }
  for (const auto& [channels, times, first_hz, first_jd] : header.outlines)
    hash = hash.keyed(fmt::format("{} {} {} {}", channels, times, first_hz, first_jd));
  return fmt::format("{:016x}", hash.bits());
}

}  // namespace

ExportPlan plan_export(const Observation& observation, const std::vector<WaterfallGroup>& groups,
                       const Pipeline& pipeline, const Recipe& recipe, const Edits& edits) {
  const std::vector<Splitting::Share>& shares = recipe.splitting.shares;
  ExportPlan made;
  std::vector<std::vector<WaterfallGroup>> splits =
      split_groups(observation, groups, recipe.splitting, pipeline.seed);
  std::set<DatasetHeader::Timeline> timelines;
  for (const WaterfallGroup& group : splits | std::views::join) {
    made.largest = {std::max(made.largest.rows, group.channels.count),
                    std::max(made.largest.cols, group.times_jd.size())};
    timelines.insert(timeline_of(group));
  }
  // Unless the times are split, use the observation's, which no selection of baselines shrinks.
  if (shares.empty() || recipe.splitting.by == Splitting::By::baseline)
    made.largest = observation.largest();
  if (recipe.most && *recipe.most < std::ssize(shares))
    throw UsageError("--max-patches is {}, too few for {} splits.", *recipe.most, shares.size());

  const auto train =
      std::ranges::find(shares, "train", [](const auto& share) { return lower_case(share.name); });
  if (train != shares.end()) made.training_part = static_cast<int>(train - shares.begin());
  DatasetHeader& header = made.header;
  for (std::size_t index = 0; index < splits.size(); ++index) {
    if (splits[index].empty())
      throw Error("The split '{}' would have no waterfall; raise its share.", shares[index].name);
    const bool trains = std::cmp_equal(index, made.training_part);
    const Pipeline stages = trains ? pipeline : for_evaluation(pipeline);
    const Plan plan = plan_dataset(stages, splits[index], made.largest, !edits.empty());
    const Span shard = share_of(splits[index], recipe.shard.value_or(Shard()));
    made.parts.push_back({std::move(splits[index]), shard, stages, plan.state.may_drop});
    const std::span<const WaterfallGroup> own = made.parts.back().groups();
    DatasetHeader::Part& part = header.parts.emplace_back();
    part = {shares.empty() ? "" : shares[index].name, plan.layouts.front(), plan.images,
            recipe.most};
    if (recipe.shard)
      part.images =
          own.empty() ? 0 : plan_dataset(stages, own, made.largest, !edits.empty()).images;
    if (recipe.most && !shares.empty()) part.most = recipe.splitting.apportion(*recipe.most)[index];
    part.images = std::min(part.images, part.most.value_or(INT64_MAX));
    if (trains) made.plan = plan;
  }
  require_storable(recipe.storage, made.plan, made.warnings);
  if (!shares.empty() && recipe.splitting.by == Splitting::By::baseline &&
      observation.groups().front().baseline.known())
    made.warnings.emplace_back(
        "Neighbouring baselines see the same bursts, so a split by baseline flatters a network; a "
        "split by time does not.");

  made.axes = coordinates_of(made.parts.front().split.front(), made.plan.state.axes);
  header.pipeline = to_yaml(with_fixed_patches(pipeline, made.plan));
  for (const Catalogue* file : observation.files()) {
    header.sources.push_back(file->name);
    header.outlines.push_back(outline_of(*file));
  }
  header.timelines.assign(timelines.begin(), timelines.end());
  for (const Feature feature : made.plan.state.features)
    header.channels.push_back(name_of(feature));
  for (const Coordinates& axis : made.axes) {
    header.axis_names.push_back(axis.name());
    header.axis_units.push_back(axis.unit());
  }
  header.storage = recipe.storage;
  header.shuffled = recipe.shuffle;
  header.shard = recipe.shard;
  header.options = options_of(observation.input(), recipe);
  header.job = job_of(header, observation, edits);
  if (recipe.storage.format == Format::torch)
    header.processing = processing_metadata(pipeline, made.plan.layouts.front().shape);
  return made;
}

}  // namespace rfiscope
