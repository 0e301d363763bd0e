#include "engine/memory_plan.h"

#include <algorithm>

#include "core/text.h"
#include "observation/tiling.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

// The engine's bookkeeping for each image.
constexpr std::int64_t kBytesPerImage = 400;

std::string in_words(std::int64_t bytes) {
  return size_in_words(static_cast<double>(bytes));
}

/// Plans for `groups`, which are whole or are tiles. `remark` is added to a refusal.
PassSizes plan_for(std::span<const WaterfallGroup> groups, const std::string& remark,
                   const Observation& observation, const Pipeline& pipeline, Backend& backend,
                   Memory memory, int images_held) {
  const auto samples_of = [](const WaterfallGroup& group) {
    return group.image_layout().samples();
  };
  const auto weight_of = [](const WaterfallGroup& group) {
    return static_cast<double>(group.layout().shape.samples()) *
           static_cast<double>(group.pols.size());
  };
  const auto refuse = [&](const WaterfallGroup& group, const std::string& excess,
                          const std::string& other_remedy) {
    const Shape shape = group.whole().layout().shape;
    throw Error("{}{} has {} of {} x {} samples, {}{}; {}{}.",
                group.baseline.known() ? name_of(group) + " of " : "",
                observation.name_of_files(group), count_of(std::ssize(group.pols), "waterfall"),
                shape.rows, shape.cols, excess, remark, how_to_select_less(group), other_remedy);
  };
  const WaterfallGroup& widest = *std::ranges::max_element(groups, {}, samples_of);
  if (samples_of(widest) > kMostSamples)
    refuse(widest, fmt::format("and one may have {} at most", kMostSamples), "");

  const WaterfallGroup& heaviest = *std::ranges::max_element(groups, {}, weight_of);
  const Plan plan =
      plan_waterfall(pipeline, widest.image_layout(), observation.largest(), widest.info());
  const std::int64_t batch = heaviest.layout().bytes() * std::ssize(heaviest.pols);
  // A quantile ranks a copy of the amplitudes.
  const std::int64_t made =
      plan.written_bytes + plan.layouts.front().bytes() + 4 * samples_of(widest) +
      (baseline_stages(pipeline) > 0 ? batch * (1 + baseline_stages(pipeline)) : 0);
  const bool with_weights = needs_weights(pipeline) && observation.has_weights();
  // The pooled baselines' scores cover a whole waterfall, even if it comes in tiles.
  constexpr std::int64_t kPooledBytes = 4;
  const bool pools = heaviest.tile && heaviest.baseline.known() &&
                     std::ranges::any_of(pipeline.stages, awaits_first_pass);
  const std::int64_t first_pass_batches =
      std::ranges::any_of(pipeline.stages, awaits_first_pass) ? kFirstPassBatches : 0;
  // The weights, at 4 bytes to a sample's 9, are held by the pass and by the batch.
  const std::int64_t extras = (pools ? kPooledBytes * heaviest.whole().layout().samples() : 0) +
                              (with_weights ? batch : 0) +
                              first_pass_batches * memory.batch_bytes();
  const std::int64_t working =
      batch + extras + kBytesPerImage * plan.images * heaviest.images() +
      (backend.uses_host_memory() ? made : plan.layouts.front().bytes()) +
      images_held * (plan.layouts.front().bytes() + plan.layouts.front().samples());
  const std::int64_t shortfall =
      bytes_in_pass(heaviest) + working + memory.reserve_bytes() - memory.left;
  if (shortfall > 0) {
    // The reserve and the batches grow with the limit.
    const auto usable_with = [&](std::int64_t more) {
      const Memory larger{.left = memory.left + more};
      return larger.left - larger.reserve_bytes() - first_pass_batches * larger.batch_bytes();
    };
    std::int64_t more = shortfall;
    while (usable_with(more) - usable_with(0) < shortfall) more += kMegabyte;
    const std::int64_t megabytes =
        round_up((memory.limit + more) / kMegabyte + 10, std::int64_t{100});
    for (int stage = 0; stage < std::ssize(pipeline.stages); ++stage) {
      const Layout& made_by = plan.stage_inputs[stage + 1].layout;
      if (made_by.bytes() < std::max(shortfall / 4, 8 * batch)) continue;
      throw StageError(stage_warning(
          pipeline, stage,
          fmt::format("its images of {} do not fit in {} of memory; make them smaller, "
                      "or pass --memory {}MB.",
                      describe(made_by), in_words(memory.limit), megabytes)));
    }
    if (kBytesPerImage * plan.images > std::max(shortfall / 2, batch))
      throw Error(
          "The pipeline makes {} images of a waterfall, too many for {} of memory; make fewer, or "
          "pass --memory {}MB.",
          plan.images, in_words(memory.limit), megabytes);
    refuse(heaviest, fmt::format("for which {} of memory are too little", in_words(memory.limit)),
           fmt::format(", or pass --memory {}MB", megabytes));
  }
  if (batch + made > backend.free_bytes()) {
    refuse(heaviest,
           fmt::format("which need {} where the GPU has {} free", in_words(batch + made),
                       in_words(backend.free_bytes())),
           ", or use --device cpu");
  }

  PassSizes sizes = PassSizes::within(memory, working);
  sizes.with_weights = with_weights;
  if (backend.uses_host_memory()) backend.set_batch_bytes(sizes.batch_bytes);
  return sizes;
}

/// Returns the groups that are not large, and the largest tile of each one that is.
std::vector<WaterfallGroup> largest_tiles(const Observation& observation,
                                          const Pipeline& pipeline) {
  std::vector<WaterfallGroup> units;
  std::set<std::tuple<Triple, bool, std::size_t>> seen;
  for (const WaterfallGroup& group : observation.groups()) {
    if (!seen.emplace(group.layout().extents(), group.complex, group.pols.size()).second) continue;
    units.push_back(group);
    if (!is_large(group.layout().shape)) continue;
    const Tile largest = std::ranges::max(
        tiles_of(group.layout().shape, reach_of(pipeline, group, observation.largest())), {},
        [](const Tile& tile) { return tile.held.shape().samples(); });
    units.back() = tile_group(std::make_shared<const WaterfallGroup>(group), largest);
  }
  return units;
}

}  // namespace

PassSizes plan_memory(const Observation& observation, const Pipeline& pipeline, Backend& backend,
                      Memory memory, int images_held) {
  const auto plan = [&](std::span<const WaterfallGroup> groups, const std::string& remark) {
    return plan_for(groups, remark, observation, pipeline, backend, memory, images_held);
  };
  const WaterfallGroup& widest = *std::ranges::max_element(
      observation.groups(), {},
      [](const WaterfallGroup& group) { return group.layout().samples(); });
  if (!is_large(widest.layout().shape)) return plan(observation.groups(), "");

  const PipelineReach reach = reach_of(pipeline, widest, observation.largest());
  const std::string remark = reach.whole_axis_stage
                                 ? fmt::format(", since {} needs a whole axis at once",
                                               pipeline.stages[*reach.whole_axis_stage].name)
                                 : "";
  if (!reach.allows_tiles()) return plan(observation.groups(), remark);
  if (images_held > 0 && !reach.cuts)
    return plan(observation.groups(), ", since each is one image without the stage patches");
  if (!reach.judges_tile) {
    try {
      return plan(observation.groups(), "");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): tiles give the same result, though
                              // more slowly.
    }
  }
  PassSizes sizes = plan(largest_tiles(observation, pipeline), remark);
  sizes.in_tiles = true;
  return sizes;
}

}  // namespace rfiscope
