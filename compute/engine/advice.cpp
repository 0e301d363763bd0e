#include "engine/advice.h"

#include <algorithm>

#include "config/pipeline_file.h"
#include "measure/clipping.h"
#include "stages/stages.h"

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

/// Stands for all that a pipeline makes.
struct Outcome {
  std::vector<Layout> layouts;
  std::int64_t images = 0;
  std::vector<Fingerprint> prints;
};

/// None if it cannot work.
std::optional<Outcome> planned(const Pipeline& pipeline, const Flow& start) {
  try {
    const Plan plan =
        plan_waterfall(pipeline, start.layout(), start.largest(), start.history().traits);
    return Outcome{plan.layouts, plan.images};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void take_prints(Outcome& outcome, const Pipeline& pipeline, const Flow& start,
                 const Progress& progress) {
  run_pipeline(pipeline, start, [&](Flow& flow) {
    progress(0);
    const auto runs = divide_up<std::int64_t>(flow.layout().floats(), FingerprintJob::kCost);
    const Grid grid{flow.count(), {1, static_cast<int>(runs)}};
    Backend& backend = flow.backend();
    const Buffer<Fingerprint> prints = backend.allocate<Fingerprint>(grid.samples());
    backend.run(FingerprintJob{grid, Planes(flow.resolve()), prints.get()});
    std::ranges::copy(backend.download(prints, grid.samples()), std::back_inserter(outcome.prints));
  });
}

bool within_rounding(const Fingerprint& a, const Fingerprint& b) {
  constexpr float kRounding = 2e-5F;
  return a.marks == b.marks && std::abs(a.weighted - b.weighted) <= kRounding * a.magnitude &&
         std::abs(a.magnitude - b.magnitude) <= kRounding * a.magnitude;
}

bool blanks(const Pipeline& pipeline, const char* kind) {
  return std::ranges::any_of(pipeline.stages, [&](const Stage& stage) {
    return stage.enabled && stage.declaration == &stages::blank() &&
           std::ranges::count(stage["samples"].words, kind) > 0;
  });
}

}  // namespace

bool is_placeholder(const Pipeline& pipeline, const Plan& plan, int stage) {
  if (!pipeline.stages[stage].enabled || !is_in_a_preset(pipeline.stages[stage])) return false;
  const StageInput& input = plan.stage_inputs[stage];
  Flow flow = Flow::rehearsal(input.layout, input.layout.shape);
  flow.history().axes = input.axes;
  std::vector<Flow> made = run_stage(pipeline, stage, flow);
  made.front().settle();
  made.front().resolve();
  const History& history = made.front().history();
  return made.size() == 1 && history.made_bytes == 0 && !history.may_drop;
}

IdleStages::IdleStages(Pipeline pipeline, const Plan& plan) : pipeline_(std::move(pipeline)) {
  for (int stage = 0; stage < std::ssize(pipeline_.stages); ++stage) {
    if (pipeline_.stages[stage].enabled && !is_placeholder(pipeline_, plan, stage))
      suspects_.push_back(stage);
  }
}

void IdleStages::examine(Flow waterfalls, const Progress& progress) {
  waterfalls.cover_once();
  Outcome with = planned(pipeline_, waterfalls).value();
  bool printed = false;
  std::erase_if(suspects_, [&](int stage) {
    Pipeline shorter = pipeline_;
    shorter.stages[stage].enabled = false;
    std::optional<Outcome> without = planned(shorter, waterfalls);
    if (!without || without->layouts != with.layouts || without->images != with.images) return true;
    if (!std::exchange(printed, true)) take_prints(with, pipeline_, waterfalls, progress);
    take_prints(*without, shorter, waterfalls, progress);
    return !std::ranges::equal(with.prints, without->prints, within_rounding);
  });
  saw_data_ = saw_data_ || std::ranges::any_of(with.prints, [](const Fingerprint& print) {
                return print.magnitude > 0;
              });
}

std::vector<Notice> IdleStages::notices(std::string_view where) const {
  std::vector<Notice> all;
  if (!saw_data_) return all;
  all.reserve(suspects_.size());
  for (const int stage : suspects_) {
    all.push_back(
        notice_on(pipeline_, stage,
                  fmt::format("it changes nothing{}; the result is the same without it.", where)));
  }
  return all;
}

std::optional<Notice> clipping_notice(const Pipeline& pipeline, Feature feature,
                                      const Histogram& histogram, double zeros) {
  const std::optional<int> stage = last_enabled(pipeline, stages::channels());
  const auto [low, high] = clipped_shares(feature, histogram, zeros);
  const double labelled = histogram.share(Histogram::Of::labelled, Histogram::kBins - 1);
  const bool mostly = low + high > 0.5;
  if (!stage || (!mostly && (feature == Feature::gradient || labelled <= 0.5))) return std::nullopt;
  return notice_on(
      pipeline, *stage,
      fmt::format("{} is clipped in {:.0f}% of the {}samples; widen its range, or fit it.",
                  name_of(feature), 100 * (mostly ? low + high : labelled),
                  mostly ? "" : "labelled "));
}

void LabelSources::add(const Layout& layout, const float* values, const Mark* marks) {
  const std::span all(marks, layout.samples());
  const std::int64_t labelled = std::ranges::count(all, kLabelled);
  if (labelled == 0) return;
  const int last = layout.complex ? 1 : 0;
  std::int64_t zeros = 0;
  for (std::int64_t i = 0; i < layout.samples(); ++i) {
    if (marks[i] == kLabelled && values[(last + 1) * i] == 0 && values[(last + 1) * i + last] == 0)
      ++zeros;
  }
  const bool dead = std::ranges::find(all, 0) == all.end();
  counts_.at(dead ? 1 : 0)[0] += labelled - zeros;
  counts_.at(dead ? 1 : 0)[1] += zeros;
}

std::optional<std::string> LabelSources::warning(const Pipeline& pipeline) const {
  const auto replaces = [](const Stage& stage) {
    return stage.enabled && stage.declaration->labels && stage.declaration != &stages::inject() &&
           stage.declaration != &stages::flag_grow() && stage.word("combine") == "replace";
  };
  if (blanks(pipeline, "labelled") || std::ranges::any_of(pipeline.stages, replaces))
    return std::nullopt;
  auto [live, dead] = counts_;
  if (blanks(pipeline, "dead")) dead = {};
  if (blanks(pipeline, "zeros")) live[1] = dead[1] = 0;
  const std::int64_t false_ones = live[1] + dead[0] + dead[1];
  if (false_ones <= live[0]) return std::nullopt;
  const auto percent = [all = static_cast<double>(false_ones + live[0])](std::int64_t count) {
    return 100 * static_cast<double>(count) / all;
  };
  return fmt::format(
      "{:.0f}% of the labels are on wholly labelled waterfalls, as a dead antenna's are, and "
      "{:.0f}% more on zeros. That is not RFI; add blank with samples: [zeros, dead], and keep "
      "with max_invalid: 0.99.",
      percent(dead[0] + dead[1]), percent(live[1]));
}

void LabelSources::mend(Pipeline& pipeline) {
  Stage blank = fresh_stage(stages::blank(), pipeline.stages);
  blank["samples"].words = {"zeros", "dead"};
  // First, while a zero is still the file's and an image still a waterfall.
  pipeline.stages.insert(pipeline.stages.begin(), blank);
  if (last_enabled(pipeline, stages::keep())) return;
  Stage keep = fresh_stage(stages::keep(), pipeline.stages);
  keep["max_invalid"] = of(0.99);
  pipeline.stages.insert(pipeline.stages.begin() + usual_place(pipeline.stages, stages::keep()),
                         keep);
}

}  // namespace rfiscope
