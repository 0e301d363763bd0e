#include "engine/tiles.h"

#include <algorithm>

#include "engine/plan.h"
#include "observation/group_sampling.h"

namespace rfiscope {
namespace {

/// Runs the stages on the first tile, so that each takes the measures that it lacks.
void measure_waterfall(const Pipeline& stages, const WaterfallSource& tiles, Backend& backend,
                       const Progress& progress) {
  WholeMeasures& measures = *tiles.groups.front().tile->measures;
  // How many passes it takes is not known, so each gets half of the progress that is left.
  double left = 1;
  measures.runner = [&](const Pipeline& earlier, int /*pols*/, const TileVisitor& visitor) {
    left /= 2;
    WaterfallStream stream = stream_to(backend, tiles, part_of(progress, 1 - 2 * left, 1 - left));
    bool wanted = true;
    for (std::optional<WaterfallBatch> tile; wanted && (tile = stream.next());) {
      run_pipeline(earlier, start_batch(backend, *tile),
                   [&](PipelineBatch& images) { wanted = visitor(images); });
      tile.reset();
    }
  };
  const WaterfallBatch first = read_group(tiles.observation, tiles.groups.front(), std::nullopt,
                                          tiles.edits, part_of(progress, 0, 0), {}, tiles.sizes);
  run_pipeline(stages, start_batch(backend, first), [](PipelineBatch& /*images*/) {});
  measures.runner = nullptr;
}

}  // namespace

Tiling prepare_tiles(const Pipeline& pipeline, const WaterfallSource& source, Backend& backend,
                     const Progress& progress, MeasuresByGroup* known) {
  MeasuresByGroup own;
  MeasuresByGroup& measures = known != nullptr ? *known : own;
  Pipeline measuring = pipeline;
  Tiling tiling(source.groups, [&](int index) {
    const WaterfallGroup& group = source.groups[index];
    if (!source.sizes.in_tiles || !is_large(group.layout().shape)) return std::vector<Tile>();
    const PipelineReach reach = reach_of(pipeline, group, source.largest);
    measuring.stages.resize(std::min<std::size_t>(measuring.stages.size(), reach.stages));
    std::vector<Tile> tiles = tiles_of(group.layout().shape, reach);
    if (!measures[index]) measures[index] = std::make_shared<WholeMeasures>(group.info());
    for (Tile& tile : tiles) tile.measures = measures[index];
    return tiles;
  });

  measuring.stages.erase(std::ranges::find_if(measuring.stages, awaits_first_pass),
                         measuring.stages.end());
  // A stage that judges its tile takes no measures, and is slow.
  while (!measuring.stages.empty() && measuring.stages.back().type->reach == judges_tile)
    measuring.stages.pop_back();
  const std::span<const WaterfallGroup> units = tiling.units();
  for (int first = 0, end = 1; first < std::ssize(units) && !measuring.stages.empty();
       first = end++) {
    while (end < std::ssize(units) && tiling.owner(end) == tiling.owner(first)) ++end;
    const auto all = static_cast<double>(units.size());
    if (units[first].tile)
      measure_waterfall(measuring, source.narrowed(units.subspan(first, end - first)), backend,
                        part_of(progress, first / all, end / all));
  }
  return tiling;
}

PipelineRunner runner_for(const WaterfallSource& source, Backend& backend,
                          std::int64_t most_samples) {
  return [=, &backend, known = std::make_shared<MeasuresByGroup>()](
             const Pipeline& pipeline, const BatchVisitor& visitor, const Progress& progress) {
    const Tiling tiling =
        prepare_tiles(pipeline, source, backend, part_of(progress, 0, 0), known.get());
    const bool samples =
        tiling.units().size() > source.groups.size() && samples_of(tiling.units()) > most_samples;
    const std::vector<WaterfallGroup> sample =
        samples ? sample_groups(tiling.units(), most_samples) : std::vector<WaterfallGroup>();
    run_on_stream(pipeline, source.narrowed(samples ? sample : tiling.units()), backend, visitor,
                  progress);
  };
}

}  // namespace rfiscope
