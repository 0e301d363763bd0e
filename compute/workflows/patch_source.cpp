#include "workflows/patch_source.h"

#include "core/text.h"
#include "engine/first_pass.h"
#include "engine/memory_plan.h"
#include "workflows/image_runs.h"

namespace rfiscope {
namespace {

/// Enough to keep a GPU busy, and little enough for many blocks to be shuffled together.
constexpr std::int64_t kBlockSamples = 1 << 22;
constexpr int kBlocksPerReader = 4;

int count_fixed_stages(const Pipeline& pipeline, const WaterfallGroup& group, Shape largest) {
  PipelineBatch batch = PipelineBatch::dry_run(group.layout(), largest, group.info());
  int stage = 0;
  // Stops before `channels` too: its result takes more room to cache, and is quick to make again.
  for (; stage < std::ssize(pipeline.stages); ++stage) {
    batch = run_stage(pipeline, stage, batch).front();
    if (batch.state.drawn || batch.state.moved || !batch.state.features.empty()) break;
  }
  return stage;
}

}  // namespace

PatchSource::PatchSource(Observation& observation, const Edits& edits, const Pipeline& pipeline,
                         const Splitting& splitting, const std::string& split)
    : observation_(observation), edits_(edits) {
  std::vector<std::string> names;
  std::ranges::transform(splitting.shares, std::back_inserter(names), &Splitting::Share::name);
  if (!split.empty()) {
    part_ = static_cast<int>(std::ranges::find(names, split) - names.begin());
    if (part_ == std::ssize(names))
      throw Error("There is no split '{}'; {}", split, suggest(split, names));
  }
  plan_ = plan_export(observation, observation.groups(), pipeline,
                      {.splitting = split.empty() ? Splitting() : splitting}, edits);
}

std::vector<std::string> PatchSource::warnings() const {
  std::vector<std::string> sentences = plan_.warnings;
  for (const StageWarning& warning : plan_.plan.warnings) sentences.push_back(warning.sentence);
  return sentences;
}

void PatchSource::prepare(Backend& backend, int readers) {
  blocks_.clear();
  backend_ = &backend;
  PartPlan& part = plan_.parts[part_];
  const std::int64_t memory = observation_.input().memory;
  sizes_ = plan_memory(observation_, part.pipeline, backend, {memory}, 1);
  room_bytes_ = backend.uses_host_memory() ? memory / 2 / readers : backend.free_bytes() / 4;
  const WaterfallSource source{observation_, edits_, sizes_, part.split, plan_.largest};
  part.pipeline = run_first_passes(part.pipeline, source, backend, ignore_progress);
  tiling_ = prepare_tiles(part.pipeline, source, backend, ignore_progress);
  fixed_stages_ = count_fixed_stages(part.pipeline, part.split.front(), plan_.largest);

  const std::span<const WaterfallGroup> units = tiling_->units();
  std::vector<std::int64_t> images(units.size());
  for (const ImageRun& run : count_by_dry_run(part.pipeline, units, plan_.largest))
    images[run.waterfall.group] += run.images;
  const std::int64_t most =
      readers == 1 ? kBlockSamples
                   : std::min(kBlockSamples, samples_of(units) / kBlocksPerReader / readers);
  const Shape image = layout().shape;
  for (int unit = 0; unit < std::ssize(units); ++unit) {
    // Padding, overlaps and copies make a block's images larger than its waterfalls.
    if (blocks_.empty() || (blocks_.back().most_images + images[unit]) * image.samples() > most ||
        samples_of(units.subspan(blocks_.back().units.first, blocks_.back().units.count + 1)) >
            most)
      blocks_.push_back({{unit, 0}});
    ++blocks_.back().units.count;
    blocks_.back().most_images += images[unit];
  }
}

std::vector<std::int64_t> PatchSource::most_images() const {
  std::vector<std::int64_t> counts(blocks_.size());
  std::ranges::transform(blocks_, counts.begin(), &Block::most_images);
  return counts;
}

void PatchSource::run(int block, std::uint64_t key, const BatchVisitor& visitor) {
  const Pipeline& pipeline = plan_.parts[part_].pipeline;
  const Span varying{fixed_stages_, static_cast<int>(pipeline.stages.size()) - fixed_stages_};
  const auto finish = [&](PipelineBatch waterfalls) {
    waterfalls.redraw(key);
    waterfalls.fits = std::make_shared<FitCache>();
    run_stages(pipeline, varying, std::move(waterfalls), visitor);
  };
  Block& own = blocks_.at(block);
  if (!own.kept.empty()) {
    std::ranges::for_each(own.kept, finish);
    return;
  }

  std::vector<PipelineBatch> made;
  std::int64_t bytes = 0;
  const auto keep = [&](PipelineBatch& waterfalls) {
    waterfalls.pixels.resolve();
    waterfalls.fits.reset();
    const Layout shape = waterfalls.layout();
    bytes += waterfalls.count() * (shape.bytes() + (waterfalls.label_info ? shape.samples() : 0) +
                                   (waterfalls.weights ? 4 * shape.samples() : 0));
    made.push_back(waterfalls);
    finish(waterfalls);
  };
  const auto units = tiling_->units().subspan(own.units.first, own.units.count);
  // Not `stream_to`, since locking and unlocking memory for each block would stall the training.
  WaterfallStream stream({observation_, edits_, sizes_, units, plan_.largest}, ignore_progress,
                         {.keep_spectra = !backend_->uses_host_memory()});
  while (const std::optional<WaterfallBatch> waterfalls = stream.next())
    run_stages(pipeline, {0, fixed_stages_}, start_batch(*backend_, *waterfalls), keep);
  if (bytes > room_bytes_) return;
  room_bytes_ -= bytes;
  own.kept = std::move(made);
}

}  // namespace rfiscope
