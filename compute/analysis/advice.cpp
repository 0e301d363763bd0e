#include "analysis/advice.h"

#include <algorithm>

#include "analysis/clipping.h"
#include "config/pipeline_file.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

bool is_in_a_preset(const Stage& stage) {
  static const std::vector<Stage> shipped = [] {
    std::vector<Stage> all;
    for (const std::string& name : preset_names())
      std::ranges::move(load_pipeline(name).stages, std::back_inserter(all));
    return all;
  }();
  return std::ranges::count(shipped, stage) > 0;
}

bool is_default_safeguard(const Stage& stage) {
  static const Pipeline usual = load_pipeline("default");
  return stage.type->is_safeguard && std::ranges::count(usual.stages, stage) > 0;
}

struct Outcome {
  std::vector<Layout> layouts;
  std::int64_t images = 0;
  std::vector<Fingerprint> prints;
};

/// Returns the outcome without its fingerprints, or nothing if the pipeline cannot run.
std::optional<Outcome> planned(const Pipeline& pipeline, const PipelineBatch& start) {
  try {
    const Plan plan =
        plan_waterfall(pipeline, start.layout(), start.geometry.largest, start.state.info);
    return Outcome{plan.layouts, plan.images};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void add_fingerprints(Outcome& outcome, const Pipeline& pipeline, const PipelineBatch& start,
                      const Progress& progress) {
  run_pipeline(pipeline, start, [&](PipelineBatch& batch) {
    progress(0);
    const auto runs = divide_up<std::int64_t>(batch.layout().floats(), FingerprintJob::kCost);
    const Grid grid{batch.count(), {1, static_cast<int>(runs)}};
    Backend& backend = batch.backend();
    const Buffer<Fingerprint> prints = backend.allocate<Fingerprint>(grid.samples());
    backend.run(FingerprintJob{grid, Planes(batch.pixels.resolve()), prints.get()});
    std::ranges::copy(backend.download(prints, grid.samples()), std::back_inserter(outcome.prints));
  });
}

bool within_rounding(const Fingerprint& a, const Fingerprint& b) {
  constexpr float kRounding = 2e-5F;
  return a.masks == b.masks && std::abs(a.weighted - b.weighted) <= kRounding * a.magnitude &&
         std::abs(a.magnitude - b.magnitude) <= kRounding * a.magnitude;
}

}  // namespace

bool is_placeholder(const Pipeline& pipeline, const Plan& plan, int stage) {
  if (!pipeline.stages[stage].enabled || !is_in_a_preset(pipeline.stages[stage])) return false;
  const StageInput& input = plan.stage_inputs[stage];
  PipelineBatch batch = PipelineBatch::dry_run(input.layout, input.layout.shape);
  batch.state.axes = input.axes;
  std::vector<PipelineBatch> made = run_stage(pipeline, stage, batch);
  made.front().run_deferred();
  made.front().pixels.resolve();
  return made.size() == 1 && made.front().pixels.written_bytes() == 0 &&
         !made.front().state.may_drop;
}

IdleStages::IdleStages(Pipeline pipeline, const Plan& plan) : pipeline_(std::move(pipeline)) {
  for (int stage = 0; stage < std::ssize(pipeline_.stages); ++stage) {
    if (pipeline_.stages[stage].enabled && !is_default_safeguard(pipeline_.stages[stage]) &&
        !is_placeholder(pipeline_, plan, stage))
      candidates_.push_back(stage);
  }
}

void IdleStages::examine(PipelineBatch waterfalls, const Progress& progress) {
  waterfalls.geometry.coverage = Coverage::once;
  Outcome with = planned(pipeline_, waterfalls).value();
  bool printed = false;
  std::erase_if(candidates_, [&](int stage) {
    Pipeline shorter = pipeline_;
    shorter.stages[stage].enabled = false;
    std::optional<Outcome> without = planned(shorter, waterfalls);
    if (!without || without->layouts != with.layouts || without->images != with.images) return true;
    if (!std::exchange(printed, true)) add_fingerprints(with, pipeline_, waterfalls, progress);
    add_fingerprints(*without, shorter, waterfalls, progress);
    return !std::ranges::equal(with.prints, without->prints, within_rounding);
  });
  saw_data_ = saw_data_ || std::ranges::any_of(with.prints, [](const Fingerprint& print) {
                return print.magnitude > 0;
              });
}

std::vector<StageWarning> IdleStages::warnings(std::string_view where) const {
  std::vector<StageWarning> all;
  if (!saw_data_) return all;
  all.reserve(candidates_.size());
  for (const int stage : candidates_) {
    all.push_back(stage_warning(
        pipeline_, stage,
        pipeline_.stages[stage].type->role == Role::finds_rfi
            ? fmt::format("it changes nothing{}; it finds no RFI that is not labelled already.",
                          where)
            : fmt::format("it changes nothing{}; the result is the same without it.", where)));
  }
  return all;
}

std::optional<StageWarning> clipping_warning(const Pipeline& pipeline, Feature feature,
                                             const Histogram& histogram, double zeros) {
  const std::optional<int> stage = last_enabled(pipeline, "channels");
  const auto [low, high] = clipped_shares(feature, histogram, zeros);
  const double labelled = histogram.share(Histogram::Of::labelled, Histogram::kBins - 1);
  const bool mostly = low + high > 0.5;
  if (!stage || (!mostly && (feature == Feature::gradient || labelled <= 0.5))) return std::nullopt;
  return stage_warning(
      pipeline, *stage,
      fmt::format("{} is clipped in {:.0f}% of the {}samples; widen its range, or fit it.",
                  name_of(feature), 100 * (mostly ? low + high : labelled),
                  mostly ? "" : "labelled "));
}

}  // namespace rfiscope
