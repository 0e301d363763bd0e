#include "engine/first_pass.h"

#include <algorithm>

#include "engine/memory_plan.h"
#include "observation/group_sampling.h"

namespace rfiscope {
namespace {

/// Returns the stage with the defaults for the keys that its first pass must not depend on.
Stage as_in_first_pass(const Stage& stage) {
  Stage plain(*stage.type);
  for (const Parameter& parameter : stage.type->parameters) {
    if (parameter.for_first_pass) plain[parameter.key] = stage[parameter.key];
  }
  return plain;
}

/// Runs the `earlier` stages on the data that a stage wants for its first pass.
using FirstPassRunner = std::function<void(const Stage&, const Pipeline& earlier,
                                           const BatchVisitor&, const Progress&)>;

Pipeline run_passes_with(Pipeline pipeline, const FirstPassRunner& runner,
                         const Progress& progress) {
  const double share =
      1 / static_cast<double>(std::ranges::count_if(pipeline.stages, awaits_first_pass));
  Pipeline earlier{pipeline.seed};
  for (double done = 0; Stage & stage : pipeline.stages) {
    if (awaits_first_pass(stage)) {
      const StageInputs inputs = [&](const BatchVisitor& visitor) {
        const auto visit = [&](PipelineBatch& batch) {
          batch.state.scored = pipeline.scored;
          visitor(batch);
        };
        runner(stage, earlier, visit, part_of(progress, done, done + share));
      };
      stage.first_pass_output =
          std::make_shared<const std::any>(stage.type->first_pass(as_in_first_pass(stage), inputs));
      done += share;
    }
    earlier.stages.push_back(stage);
  }
  return pipeline;
}

}  // namespace

bool needs_first_pass(const Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.stages, awaits_first_pass);
}

Pipeline run_first_passes(Pipeline pipeline, const WaterfallSource& source, Backend& backend,
                          const Progress& progress) {
  const auto runner = [&](const Stage& stage, const Pipeline& earlier, const BatchVisitor& visitor,
                          const Progress& share) {
    const Edits no_edits;
    WaterfallSource unpainted{source.observation, no_edits, source.sizes, source.groups,
                              source.largest};
    std::vector<WaterfallGroup> some;
    if (stage.type->samples_baselines) unpainted.groups = some = sample_baselines(source.groups);
    Pipeline with_stage = earlier;
    with_stage.stages.push_back(stage);
    const Tiling tiling = prepare_tiles(with_stage, unpainted, backend, part_of(share, 0, 0));
    unpainted.groups = tiling.units();
    // All baselines give their first tile before any gives its second, so that sums stay small.
    std::vector<WaterfallGroup> by_place;
    if (stage.type->samples_baselines) {
      by_place.assign(unpainted.groups.begin(), unpainted.groups.end());
      std::ranges::stable_sort(by_place, {}, [](const WaterfallGroup& group) {
        const Point corner = group.place().own.corner();
        return std::tuple(group.series, group.spw, corner.col, corner.row);
      });
      unpainted.groups = by_place;
    }
    run_on_stream(earlier, unpainted, backend, visitor, share);
  };
  return run_passes_with(std::move(pipeline), runner, progress);
}

Pipeline run_first_passes(Pipeline pipeline, const PipelineBatch& all) {
  const auto runner = [&](const Stage& stage, const Pipeline& earlier, const BatchVisitor& visitor,
                          const Progress& /*share*/) {
    if (!stage.type->samples_baselines) run_pipeline(earlier, all, visitor);
  };
  return run_passes_with(std::move(pipeline), runner, ignore_progress);
}

/// Copies in the results of remembered pipelines, as far as they begin with the same stages.
void FirstPassCache::recall(Pipeline& pipeline) {
  const std::scoped_lock lock(mutex_);
  for (const Pipeline& known : prepared_) {
    if (known.seed != pipeline.seed || (pipeline.scored && !known.scored)) continue;
    for (std::size_t i = 0; i < std::min(pipeline.stages.size(), known.stages.size()); ++i) {
      Stage& stage = pipeline.stages[i];
      const Stage& other = known.stages[i];
      if (awaits_first_pass(stage) && as_in_first_pass(stage) == as_in_first_pass(other))
        stage.first_pass_output = other.first_pass_output;
      if (stage != other) break;
    }
  }
}

Pipeline FirstPassCache::prepare(Pipeline pipeline, Backend& backend, const Progress& progress) {
  constexpr std::size_t kMostEntries = 3;
  if (needs_first_pass(pipeline)) recall(pipeline);
  if (!needs_first_pass(pipeline)) return pipeline;

  Observation observation(input_, part_of(progress, 0, 0));
  const bool reads = std::ranges::any_of(pipeline.stages, [&](const Stage& stage) {
    return awaits_first_pass(stage) &&
           (!stage.type->samples_baselines || !sample_baselines(observation.groups()).empty());
  });
  const std::int64_t batch_bytes = backend.batch_bytes();
  // A filterbank has no baselines to sample, and need not fit in memory.
  Pipeline needed = pipeline;
  while (!awaits_first_pass(needed.stages.back())) needed.stages.pop_back();
  const PassSizes sizes =
      reads ? plan_memory(observation, needed, backend, {input_.memory}) : PassSizes();
  backend.set_batch_bytes(batch_bytes);  // Undoes plan_memory's change to the caller's back end.
  const Edits no_edits;
  pipeline = run_first_passes(pipeline, {observation, no_edits, sizes}, backend, progress);

  const std::scoped_lock lock(mutex_);
  prepared_.push_front(pipeline);
  if (prepared_.size() > kMostEntries) prepared_.pop_back();
  return pipeline;
}

}  // namespace rfiscope
