#include "engine/plan.h"

#include <algorithm>

#include "core/lists.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

StageInput input_of(const PipelineBatch& batch) {
  return {batch.layout(), batch.state.axes, transposes(batch.geometry.traces().front().origin.view),
          batch.geometry.canvas};
}

[[noreturn]] void refuse_mixture(const Layout& a, const Layout& b, bool within_waterfall) {
  const char* remedy =
      "add patches (with small: shrink or pad) or rescale, or select waterfalls of one shape";
  if (within_waterfall) remedy = "use square patches (small: pad), or no transposing view (2 or 3)";
  if (a.depth > 0)
    remedy = "export cubes of one shape and kind together";
  else if (a.shape == b.shape)
    remedy = "add amplitude or channels, or export real and complex files apart";
  throw Error("The images would be both {} and {}, but a dataset has one shape; {}.", describe(a),
              describe(b), remedy);
}

void check_order(const Pipeline& pipeline, std::vector<StageWarning>& warnings) {
  for (int index = 0; index < std::ssize(pipeline.stages); ++index) {
    const Stage& stage = pipeline.stages[index];
    if (!stage.enabled || stage.type->check_later_stages == nullptr) continue;
    const auto later = std::span(pipeline.stages).subspan(index + 1);
    if (const auto clause = stage.type->check_later_stages(stage, later))
      warnings.push_back(stage_warning(pipeline, index, *clause));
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
                    const WaterfallInfo& info) {
  // Stages treat images of one layout alike, so one representative and a count stand for them all.
  struct Sample {
    PipelineBatch batch;
    double images;
  };
  Plan plan;
  std::vector<Sample> samples{{PipelineBatch::dry_run(layout, largest, info), 1}};
  for (int stage = 0; stage < std::ssize(pipeline.stages); ++stage) {
    plan.stage_inputs.push_back(input_of(samples.front().batch));
    std::vector<Sample> next;
    for (const auto& [batch, images] : samples) {
      for (PipelineBatch& part : run_stage(pipeline, stage, batch, &plan.warnings)) {
        const auto same = [&](const Sample& other) {
          return other.batch.layout() == part.layout();
        };
        auto known = std::ranges::find_if(next, same);
        if (known == next.end()) known = next.insert(known, {part.representative(), 0});
        known->images += images * part.count() * part.multiplicity;
      }
    }
    samples = std::move(next);
  }
  plan.stage_inputs.push_back(input_of(samples.front().batch));
  double images = 0;
  for (const Sample& sample : samples) {
    plan.layouts.push_back(sample.batch.layout());
    images += sample.images;
  }
  if (images > 1e9) throw Error("The pipeline makes {:.3g} images of each waterfall.", images);
  plan.images = static_cast<std::int64_t>(images);
  plan.state = samples.front().batch.state;
  plan.written_bytes = samples.front().batch.pixels.written_bytes();
  check_order(pipeline, plan.warnings);
  return plan;
}

PipelineReach reach_of(const Pipeline& pipeline, const WaterfallGroup& group, Shape largest) {
  constexpr Reach kWhole{{.whole = true}, {.whole = true}};
  if (group.cube) return {kWhole};
  PipelineReach all;
  // A stage counts its needs in its own input's samples. If earlier stages have shrunk the image,
  // each of those stands for `total.multiple` samples of the waterfall.
  const auto add = [](Reach::Along& total, const Reach::Along& own, int length) {
    const std::int64_t margin = total.margin + std::int64_t{own.margin} * total.multiple;
    const std::int64_t multiple = std::int64_t{own.multiple} * total.multiple;
    total.whole = total.whole || own.whole || std::max(margin, multiple) >= length;
    if (!total.whole) total = {static_cast<int>(margin), static_cast<int>(multiple)};
  };
  const Shape shape = group.layout().shape;
  PipelineBatch batch = PipelineBatch::dry_run(group.layout(), largest, group.info());
  for (int index = 0; index < std::ssize(pipeline.stages); ++index) {
    const Stage& stage = pipeline.stages[index];
    if (!stage.enabled) continue;
    Reach own = stage.type->scope(stage) == Scope::sample ? Reach() : kWhole;
    try {
      if (stage.type->reach != nullptr) own = stage.type->reach(stage, batch);
    } catch (const Error& problem) {
      throw StageError(stage_warning(pipeline, index, problem.what()));
    }
    add(all.rows, own.rows, shape.rows);
    add(all.cols, own.cols, shape.cols);
    all.judges_tile = all.judges_tile || own.judges_tile;
    all.cuts = own.cuts;
    all.stages = index + 1;
    if (!own.cuts && (own.rows.whole || own.cols.whole)) all.whole_axis_stage = index;
    if (all.cuts || (all.rows.whole && all.cols.whole)) break;
    batch = run_stage(pipeline, index, batch).front().representative();
  }
  return all;
}

Plan plan_dataset(const Pipeline& pipeline, std::span<const WaterfallGroup> groups, Shape largest,
                  bool painted) {
  std::map<std::tuple<Triple, bool, WaterfallInfo>, std::int64_t> waterfalls;
  for (const WaterfallGroup& group : groups) {
    waterfalls[{group.image_layout().extents(), group.complex, group.info(painted)}] +=
        group.images();
  }
  Plan all;
  for (const auto& [kind, count] : waterfalls) {
    const auto& [extents, complex, info] = kind;
    Layout input = groups.front().image_layout().resized(extents);
    input.complex = complex;
    const Plan plan = plan_waterfall(pipeline, input, largest, info);
    for (const Layout& layout : plan.layouts) add_once(all.layouts, layout);
    for (const StageWarning& warning : plan.warnings) add_once(all.warnings, warning);
    if (all.layouts.size() > 1) {
      refuse_mixture(all.layouts[0], all.layouts[1], plan.layouts.size() > 1);
    }
    all.images += plan.images * count;
    all.state = plan.state;
    all.stage_inputs = plan.stage_inputs;
  }
  return all;
}

}  // namespace rfiscope
