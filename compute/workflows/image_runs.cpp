#include "workflows/image_runs.h"

#include <algorithm>

#include "core/random.h"
#include "engine/plan.h"

namespace rfiscope {
namespace {

std::pair<WaterfallId, int> key_of_run(const ImageRun& run) {
  return {run.waterfall, run.patch_row};
}

}  // namespace

void count_image(std::vector<ImageRun>& runs, WaterfallId waterfall, int patch_row) {
  if (runs.empty() || key_of_run(runs.back()) != std::pair(waterfall, patch_row))
    runs.push_back({waterfall, patch_row});
  ++runs.back().images;
}

std::vector<ImageRun> count_by_dry_run(const Pipeline& pipeline,
                                       std::span<const WaterfallGroup> units, Shape largest) {
  std::vector<ImageRun> runs;
  std::map<std::pair<Triple, bool>, std::int64_t> by_layout;
  for (int index = 0; const WaterfallGroup& unit : units) {
    std::vector<ImageRun> own;
    if (unit.tile) {
      PipelineBatch tile = PipelineBatch::dry_run(unit.layout(), largest, unit.info());
      tile.geometry.start_tile(*unit.tile);
      run_pipeline(pipeline, tile, [&](PipelineBatch& images) {
        for (const ImageTrace& trace : images.geometry.traces())
          count_image(own, {}, trace.patch_row);
      });
    } else {
      const auto [known, fresh] =
          by_layout.try_emplace({unit.image_layout().extents(), unit.complex});
      if (fresh)
        known->second = plan_waterfall(pipeline, unit.image_layout(), largest, unit.info()).images;
      own = {{.images = static_cast<int>(known->second)}};
    }
    for (int pol = 0; pol < unit.images(); ++pol) {
      for (const ImageRun& run : own) runs.emplace_back(run).waterfall = {index, pol};
    }
    ++index;
  }
  return runs;
}

ImageOrder::ImageOrder(std::vector<ImageRun> runs, const Tiling& tiling,
                       const Observation& observation, std::uint32_t seed) {
  const auto owner_of = [&](const ImageRun& run) {
    return WaterfallId{tiling.owner(run.waterfall.group), run.waterfall.pol};
  };
  // A row of a waterfall's patches goes through all the tiles that are side by side in time.
  std::ranges::stable_sort(runs, {}, [&](const ImageRun& run) {
    const auto& tile = tiling.units()[run.waterfall.group].tile;
    return std::tuple(owner_of(run), tile ? tile->own.rows.first : 0, run.patch_row);
  });
  Random random(0);
  for (const ImageRun& run : runs) {
    if (runs_.empty() || owner_of(runs_.back()) != owner_of(run)) {
      const auto [unit, pol] = run.waterfall;
      random = Random(seed).keyed("lots").keyed(
          observation.identity_of(tiling.units()[unit], pol).own_key);
    }
    runs_.push_back({run, std::ssize(sort_keys)});
    std::generate_n(std::back_inserter(sort_keys), run.images,
                    [&] { return static_cast<std::int64_t>(random.bits() >> 1U); });
  }
  std::ranges::sort(runs_, {}, key_of_run);
}

std::optional<std::int64_t> ImageOrder::take_next(WaterfallId waterfall, int patch_row) {
  const std::pair key(waterfall, patch_row);
  const auto run = std::ranges::lower_bound(runs_, key, {}, key_of_run);
  if (run == runs_.end() || key_of_run(*run) != key || run->taken == run->images)
    return std::nullopt;
  return run->first + run->taken++;
}

auto ImageOrder::runs_of(int unit) const -> std::span<const Numbered> {
  return std::ranges::equal_range(runs_, unit, {},
                                  [](const ImageRun& run) { return run.waterfall.group; });
}

bool ImageOrder::is_taken(int unit) const {
  return std::ranges::all_of(runs_of(unit),
                             [](const Numbered& run) { return run.taken == run.images; });
}

bool ImageOrder::has_images_of(int unit) const {
  return std::ranges::any_of(runs_of(unit), [&](const Numbered& run) {
    return std::ranges::any_of(std::span(positions).subspan(run.first, run.images),
                               [](std::int64_t position) { return position >= 0; });
  });
}

}  // namespace rfiscope
