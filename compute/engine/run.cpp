#include "engine/run.h"

#include <algorithm>

#include "core/lists.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

/// Catches a stage's author who declared only one of `scope` and `first_pass`.
void require_matching_scope(const Stage& stage) {
  const StageType& type = *stage.type;
  const bool matches = type.first_pass != nullptr ? type.scope != always<Scope::image>
                                                  : type.scope(stage) < Scope::observation;
  if (!matches)
    throw std::logic_error(type.name + " needs both a first_pass and the scope observation.");
}

}  // namespace

StageWarning stage_warning(const Pipeline& pipeline, int stage, std::string_view clause) {
  return {stage, fmt::format("Stage {} ({}): {}", stage + 1, pipeline.stages[stage].name, clause)};
}

bool awaits_first_pass(const Stage& stage) {
  return stage.enabled && !stage.first_pass_output &&
         stage.type->scope(stage) >= Scope::observation;
}

std::vector<PipelineBatch> run_stage(const Pipeline& pipeline, int stage, PipelineBatch batch,
                                     std::vector<StageWarning>* warnings) {
  const Stage& settings = pipeline.stages[stage];
  require_matching_scope(settings);
  if (awaits_first_pass(settings) && !batch.is_dry_run())
    throw std::logic_error("The first pass of " + settings.name + " has not been run.");
  try {
    if (settings.enabled && batch.layout().depth > 0 && !settings.type->takes_cubes) {
      throw Error("only deform and fft take a cube; remove this stage, or leave out --cube.");
    }
    batch.state.scored = pipeline.scored;
    batch.running = {&pipeline, stage};
    batch.draws = keyed_by_name(Random(pipeline.seed), pipeline.stages, stage);
    if (settings.enabled) settings.type->apply(settings, batch);
  } catch (const Error& problem) {
    // The dry run finds every fault of a stage's settings, so a later failure is the machine's.
    if (!batch.is_dry_run()) throw;
    throw StageError(stage_warning(pipeline, stage, problem.what()));
  }
  for (const std::string& clause : std::exchange(batch.warnings, {})) {
    if (warnings != nullptr) add_once(*warnings, stage_warning(pipeline, stage, clause));
  }
  const bool in_groups = stage + 1 < baseline_stages(pipeline) && !batch.state.moved;
  const int together = in_groups ? batch.state.info.pols : 1;
  return std::move(batch).split(together);
}

void run_pipeline(const Pipeline& pipeline, PipelineBatch batch, const BatchVisitor& visitor,
                  Fusion fusion, std::vector<StageWarning>* warnings) {
  run_stages(pipeline, {0, static_cast<int>(pipeline.stages.size())}, std::move(batch), visitor,
             fusion, warnings);
}

void run_stages(const Pipeline& pipeline, Span stages, PipelineBatch batch,
                const BatchVisitor& visitor, Fusion fusion, std::vector<StageWarning>* warnings) {
  batch.run_deferred();
  if (fusion == Fusion::off) batch.pixels.resolve();
  if (stages.count == 0) {
    visitor(batch);
    return;
  }
  for (PipelineBatch& part : run_stage(pipeline, stages.first, std::move(batch), warnings))
    run_stages(pipeline, {stages.first + 1, stages.count - 1}, std::move(part), visitor, fusion,
               warnings);
}

}  // namespace rfiscope
