#include "engine/run.h"

#include <algorithm>

#include "stages/stages.h"

namespace rfiscope {
namespace {

void run_from(const Pipeline& pipeline, int stage, Flow flow, const Sink& sink, Fusion fusion,
              std::vector<Notice>* warnings) {
  flow.settle();
  if (fusion == Fusion::off) flow.resolve();
  if (stage == std::ssize(pipeline.stages)) {
    sink(flow);
    return;
  }
  for (Flow& part : run_stage(pipeline, stage, std::move(flow), warnings)) {
    run_from(pipeline, stage + 1, std::move(part), sink, fusion, warnings);
  }
}

}  // namespace

Notice notice_on(const Pipeline& pipeline, int stage, std::string_view clause) {
  return {stage, fmt::format("Stage {} ({}): {}", stage + 1, pipeline.stages[stage].name, clause)};
}

std::vector<Flow> run_stage(const Pipeline& pipeline, int stage, Flow flow,
                            std::vector<Notice>* warnings) {
  const Stage& settings = pipeline.stages[stage];
  try {
    if (settings.enabled && flow.layout().depth > 0 && !settings.declaration->takes_cubes) {
      throw Error("only deform and fft take a cube; remove this stage, or leave out --cube.");
    }
    flow.set_draws(keyed_by_name(Random(pipeline.seed), pipeline.stages, stage));
    if (settings.enabled) settings.declaration->apply(settings, flow);
  } catch (const Error& problem) {
    // The rehearsal finds all that is wrong with a stage; what fails later is the machine.
    if (!flow.rehearsing()) throw;
    throw StageError(notice_on(pipeline, stage, problem.what()));
  }
  for (const std::string& clause : flow.take_warnings()) {
    Notice notice = notice_on(pipeline, stage, clause);
    if (warnings != nullptr && std::ranges::count(*warnings, notice) == 0) {
      warnings->push_back(std::move(notice));
    }
  }
  const bool in_groups = stage + 1 < combining_stages(pipeline) && !flow.history().moved;
  const int together = in_groups ? flow.history().traits.pols : 1;
  return std::move(flow).split(together);
}

void run_pipeline(const Pipeline& pipeline, Flow flow, const Sink& sink, Fusion fusion,
                  std::vector<Notice>* warnings) {
  run_from(pipeline, 0, std::move(flow), sink, fusion, warnings);
}

}  // namespace rfiscope
