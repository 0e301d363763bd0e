#include "engine/plan.h"

#include <algorithm>

#include "stages/stages.h"

namespace rfiscope {
namespace {

template <class T>
void add_once(std::vector<T>& list, const T& element) {
  if (std::ranges::count(list, element) == 0) list.push_back(element);
}

StageInput input_of(const Flow& flow) {
  return {flow.layout(), flow.history().axes, transposes(flow.traces().front().origin.view),
          flow.canvas()};
}

[[noreturn]] void refuse_mixture(const Layout& a, const Layout& b, bool within_waterfall) {
  const char* mend =
      "add patches (with small: shrink or pad) or rescale, or select waterfalls of one shape";
  if (within_waterfall) mend = "use square patches (small: pad), or no transposing view (2 or 3)";
  if (a.depth > 0)
    mend = "export cubes of one shape and kind together";
  else if (a.shape == b.shape)
    mend = "add amplitude or channels, or export real and complex files apart";
  throw Error("The images would be both {} and {}, but a dataset has one shape; {}.", describe(a),
              describe(b), mend);
}

/// Flaggers judge amplitudes, so that they find other samples after a stretch.
void warn_of_stretched_flaggers(const Pipeline& pipeline, std::vector<Notice>& warnings) {
  const int flagger = std::max(last_enabled(pipeline, stages::flag_mad()).value_or(0),
                               last_enabled(pipeline, stages::flag_sumthreshold()).value_or(0));
  for (int index = 0; index < flagger; ++index) {
    const Stage& stage = pipeline.stages[index];
    if (!stage.enabled || stage.declaration != &stages::stretch() ||
        stage.word("function") == "none")
      continue;
    warnings.push_back(notice_on(pipeline, index,
                                 fmt::format("it alters the labels too, since {0} comes after it; "
                                             "move {0} before it to keep them fixed.",
                                             pipeline.stages[flagger].name)));
  }
}

}  // namespace

std::string describe(const Layout& layout) {
  const bool stacked = layout.planes > 1 || layout.depth > 0;
  return fmt::format("{}{} x {}{}",
                     stacked ? fmt::format("{} x ", layout.planes * layout.slices()) : "",
                     layout.shape.rows, layout.shape.cols, layout.complex ? " complex" : "");
}

Plan plan_waterfall(const Pipeline& pipeline, const Layout& layout, Shape largest,
                    const Traits& traits) {
  // Images of one layout fare alike, so one stands for them all, with their number beside it.
  struct Sample {
    Flow flow;
    double images;
  };
  Plan plan;
  std::vector<Sample> samples{{Flow::rehearsal(layout, largest, traits), 1}};
  for (int stage = 0; stage < std::ssize(pipeline.stages); ++stage) {
    plan.stage_inputs.push_back(input_of(samples.front().flow));
    std::vector<Sample> next;
    for (const auto& [flow, images] : samples) {
      for (Flow& part : run_stage(pipeline, stage, flow, &plan.warnings)) {
        const auto same = [&](const Sample& other) { return other.flow.layout() == part.layout(); };
        auto known = std::ranges::find_if(next, same);
        if (known == next.end()) known = next.insert(known, {part.representative(), 0});
        known->images += images * part.count();
      }
    }
    samples = std::move(next);
  }
  plan.stage_inputs.push_back(input_of(samples.front().flow));
  double images = 0;
  for (const Sample& sample : samples) {
    plan.layouts.push_back(sample.flow.layout());
    images += sample.images;
  }
  if (images > 1e9) throw Error("The pipeline makes {:.3g} images of each waterfall.", images);
  plan.images = static_cast<std::int64_t>(images);
  plan.history = samples.front().flow.history();
  warn_of_stretched_flaggers(pipeline, plan.warnings);
  return plan;
}

Plan plan_dataset(const Pipeline& pipeline, std::span<const Group> groups, Shape largest,
                  bool painted) {
  std::map<std::tuple<Triple, bool, Traits>, std::int64_t> waterfalls;
  for (const Group& group : groups) {
    waterfalls[{group.image_layout().extents(), group.complex, group.traits(painted)}] +=
        group.images();
  }
  Plan all;
  for (const auto& [kind, count] : waterfalls) {
    const auto& [extents, complex, traits] = kind;
    Layout input = groups.front().image_layout().resized(extents);
    input.complex = complex;
    const Plan plan = plan_waterfall(pipeline, input, largest, traits);
    for (const Layout& layout : plan.layouts) add_once(all.layouts, layout);
    for (const Notice& warning : plan.warnings) add_once(all.warnings, warning);
    if (all.layouts.size() > 1) {
      refuse_mixture(all.layouts[0], all.layouts[1], plan.layouts.size() > 1);
    }
    all.images += plan.images * count;
    all.history = plan.history;
    all.stage_inputs = plan.stage_inputs;
  }
  return all;
}

}  // namespace rfiscope
