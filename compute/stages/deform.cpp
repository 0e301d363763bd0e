#include "stages/deform.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "stages/deform_steps.h"
#include "stages/elastic_field.h"

namespace rfiscope::stages {
namespace {

/// One image's steps with their random values drawn, and neighbouring affine steps merged.
struct Chain {
  std::vector<Affine> maps;  ///< One before, between and after the elastic steps.
  std::vector<ElasticDraw> elastics;

  explicit Chain(const Triple& extents) : maps{{.extents = extents}} {}

  void add(const Step& step, const RangeSampler& dice, bool applies, Random noise) {
    const Triple extents = maps.back().extents;
    if (step.is("elastic")) {
      elastics.push_back({noise, dice.number(*step.settings, "sigma"),
                          applies ? dice.number(*step.settings, "alpha") : 0});
      maps.push_back({.extents = extents});
    } else if (applies) {
      maps.back() = maps.back().then(step.map(dice, extents));
    }
  }

  /// Maps the output to the input of `maps[first]`, leaving the elastic steps out.
  Affine from(std::size_t first) const {
    Affine map = maps[first];
    for (std::size_t i = first + 1; i < maps.size(); ++i) map = map.then(maps[i]);
    return map;
  }
};

/// Applies every step, with each number at this share of its range.
Chain chain_at(std::span<const Step> steps, const Triple& extents, double share) {
  Chain chain(extents);
  for (const Step& step : steps) chain.add(step, RangeSampler(share), true, Random(0));
  return chain;
}

Chain drawn_chain(const Stage& stage, std::span<const Step> steps, const Triple& extents,
                  Random draws, const GivenDraws& given) {
  Chain chain(extents);
  for (const Step& step : steps) {
    const Random own = keyed_by_name(draws, stage["steps"].steps, step.index);
    const double chance = given.chances.contains(step.index) ? given.chances.at(step.index)
                                                             : own.keyed("probability").uniform();
    chain.add(step, RangeSampler(own), chance < step.settings->number("probability"),
              own.keyed("noise"));
  }
  return chain;
}

void require_within_reach(const Chain& chain) {
  double displacement = 0;
  for (std::size_t i = chain.maps.size(); i-- > 0;) {
    if (i < chain.elastics.size()) displacement += chain.elastics[i].alpha;
    const Affine map = chain.from(i);
    double gain = 0;
    double farthest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      double reach = std::abs(map.lines[axis][Affine::kOrigin]);
      double own_gain = 0;
      for (int k = 0; k < 3; ++k) {
        reach += std::abs(map.lines[axis][k]) * map.extents[k];
        own_gain += std::abs(chain.maps[i].lines[axis][k]);
      }
      farthest = std::max(farthest, reach);
      gain = std::max(gain, own_gain);
    }
    displacement *= gain;
    if (farthest + displacement > 2e9) {
      throw Error(
          "its steps reach over 2e9 samples from the image; use smaller shifts, or factors nearer "
          "1.");
    }
  }
}

FixedMap fixed(const Affine& map) {
  const auto bits = [](double value) { return std::llround(value * FixedCoordinate::kOne); };
  FixedMap result;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [per_slice, per_row, per_col, origin] = map.lines[axis];
    result[axis] = {bits(origin), bits(per_slice), bits(per_row), bits(per_col)};
  }
  return result;
}

ElasticStep elastic_step_of(const Chain& chain, std::size_t index, const float* field) {
  ElasticStep elastic{fixed(chain.from(index + 1)), chain.maps[index].extents, field,
                      static_cast<float>(chain.elastics[index].alpha)};
  for (int axis = 0; axis < 3; ++axis) {
    for (int k = 0; k < 3; ++k)
      elastic.onward[axis][k] = static_cast<float>(chain.maps[index].lines[axis][k]);
  }
  return elastic;
}

/// The elastic steps of all the images, in a back end's memory.
struct ElasticSteps {
  std::vector<Buffer<float>> fields;
  Buffer<ElasticStep> table;

  ElasticSteps(PipelineBatch& batch, std::span<const Step> steps, std::span<const Chain> chains,
               const GivenDraws& given) {
    const std::size_t count = chains.front().elastics.size();
    std::vector<ElasticStep> elastic_steps(count * chains.size());
    for (const Step& step : steps) {
      if (!step.is("elastic")) continue;
      const std::size_t index = fields.size();
      std::vector<ElasticDraw> draws;
      for (const Chain& chain : chains) draws.push_back(chain.elastics[index]);
      const Layout grid = batch.layout().resized(chains.front().maps[index].extents);
      const std::int64_t floats = grid.rank() * grid.samples();
      fields.push_back(elastic_fields(
          batch.backend(), grid, draws,
          given.noise.contains(step.index) ? given.noise.at(step.index) : std::vector<float>()));
      batch.pixels.add_scratch_bytes(2 * floats * std::int64_t{sizeof(float)});
      for (std::int64_t image = 0; const Chain& chain : chains) {
        elastic_steps[(image + 1) * count - 1 - index] =
            elastic_step_of(chain, index, tail(fields.back(), image * floats).get());
        ++image;
      }
    }
    table = batch.backend().upload(elastic_steps);
  }
};

Sampling sampling_of(const Stage& stage, const PipelineBatch& batch) {
  const bool linear =
      stage["order"].numbers.empty() ? !batch.layout().complex : stage.number("order") == 1;
  return {stage.choice<Boundary>("mode"), linear, static_cast<float>(stage.number("cval"))};
}

void warp(const Stage& stage, PipelineBatch& batch, const GivenDraws& given) {
  const Layout before = batch.layout();
  const std::vector<Step> steps = steps_of(stage, batch);
  const int distinct = std::ranges::any_of(steps, &Step::is_drawn) ? batch.count() : 1;
  std::vector<Chain> chains;
  std::vector<Affine> maps;
  std::vector<Warp> warps;
  WarpJob job{.sampling = sampling_of(stage, batch)};
  for (int image = 0; image < distinct; ++image) {
    chains.push_back(drawn_chain(stage, steps, before.extents(), batch.draws_for(image), given));
    require_within_reach(chains.back());
    maps.push_back(chains.back().from(0));
    warps.push_back({fixed(maps.back())});
    for (int i = 0; i < 2; ++i) {
      const auto& line = maps.back().lines[kRowAxis + i];
      job.spread[i] = std::max(job.spread[i], std::abs(line[kRowAxis]) + std::abs(line[kColAxis]));
    }
  }
  warps.resize(batch.count(), warps.front());
  const ElasticSteps elastic_steps(batch, steps, chains, given);
  job.elastic_steps = elastic_steps.table.get();
  job.elastic_step_count = static_cast<int>(elastic_steps.fields.size());
  job.sampling.linear = job.sampling.linear && (job.elastic_step_count > 0 ||
                                                !std::ranges::all_of(maps, &Affine::is_whole));
  batch.pixels.warp(job, std::move(warps), maps.front().extents);

  const Triple largest =
      chain_at(steps, {before.slices(), batch.geometry.largest.rows, batch.geometry.largest.cols},
               0)
          .from(0)
          .extents;
  batch.update_geometry(
      before, {largest[kRowAxis], largest[kColAxis]}, [&](int image, AxisMaps& axis_maps) {
        const Affine& map = maps[image % distinct];
        for (int axis = 0; axis < 3; ++axis) {
          axis_maps[axis] = map.mixes(axis)
                                ? AxisMap::none()
                                : axis_maps[axis].sampled(map.lines[axis][Affine::kOrigin],
                                                          map.lines[axis][axis]);
        }
      });
}

/// Draws at an irrational share of each range, to avoid special cases such as an angle of 0.
RangeSampler typical() {
  return RangeSampler(1 / std::numbers::pi);
}

/// Records in `state` what any draw may do to the axes, and returns the bytes needed per image.
std::int64_t plan_steps(std::span<const Step> steps, PipelineBatch& batch) {
  Layout layout = batch.layout();
  std::int64_t field_bytes = 0;
  for (const Step& step : steps) {
    const Affine map = step.map(typical(), layout.extents());
    if (step.is("rotate") && step.settings->flag("reshape") &&
        (!(*step.settings)["angle"].maxima.empty() ||
         (step.settings->number("probability") < 1 && map.extents != layout.extents()))) {
      throw Error(
          "{} would give each copy its own shape; turn reshape off, or fix its angle and "
          "probability.",
          step.settings->name);
    }
    layout = layout.resized(map.extents);
    if (step.is("elastic")) field_bytes += 8 * layout.samples() * layout.rank();
    for (int axis = 0; axis < 3; ++axis) {
      AxisMeaning& meaning = batch.state.axes[axis];
      meaning.may_be_mixed = meaning.may_be_mixed || map.mixes(axis);
      meaning.approximate = meaning.approximate || step.is("elastic");
    }
  }
  for (const double share : {0, 1})
    require_within_reach(chain_at(steps, batch.layout().extents(), share));
  return layout.bytes() + field_bytes;
}

}  // namespace

void apply_deform(const Stage& stage, PipelineBatch& batch, const GivenDraws& given) {
  const std::vector<Step> steps = steps_of(stage, batch);
  const Triple extents = batch.layout().extents();
  const bool drawn = std::ranges::any_of(steps, &Step::is_drawn);
  const auto copies = static_cast<int>(stage.number("copies"));
  if (copies > 1 && !drawn) {
    batch.warnings.emplace_back(
        "its copies are all alike; give a step a range or a probability, or add elastic.");
  }
  batch.multiply(copies);
  // Only a warp can make the copies of a cube, since a GatherJob reads one slice.
  const bool copies_cubes = copies > 1 && batch.layout().depth > 0;
  if (!drawn && !copies_cubes && chain_at(steps, extents, 0).from(0) == Affine{.extents = extents})
    return;

  const auto moves_whole_samples = [&](const Step& step) {
    return !step.is("elastic") && step.map(typical(), extents).is_whole();
  };
  if (sampling_of(stage, batch).linear && batch.layout().complex &&
      !std::ranges::all_of(steps, moves_whole_samples)) {
    batch.warnings.emplace_back(
        "order 1 averages complex samples across phases, which cuts the noise to about 0.7 and "
        "smears RFI outside its label; use order 0, or deform after amplitude or channels.");
  }
  batch.state.deformed = true;
  batch.state.drawn = batch.state.drawn || drawn;
  batch.defer_until_split(plan_steps(steps, batch),
                          [stage, given](PipelineBatch& part) { warp(stage, part, given); });
}

const StageType& deform() {
  static const StageType type{
      .name = "deform",
      .title = "Deform",
      .help =
          "Chains its steps into one coordinate map and samples the image once. Labels follow "
          "the nearest sample.",
      .role = Role::augments,
      .parameters = {{.key = "steps",
                      .title = "Steps",
                      .type = Type::steps,
                      .arity = Arity::list,
                      .help = "In the order in which they act on the image.",
                      .steps = {&flip(), &scale(), &elastic(), &rotate(), &translate()}},
                     {.key = "mode",
                      .title = "Beyond the edge",
                      .type = Type::choice,
                      .initial = to_value("constant"),
                      .help =
                          "What lies left of the samples abcd: an invalid cval, aaa (edge), cba "
                          "(symmetric), dcb (reflect) or bcd (wrap).",
                      .choices = {"constant", "edge", "symmetric", "reflect", "wrap"},
                      .rare = true,
                      .choice_titles = {"invalid", "repeat the edge", "mirror",
                                        "mirror about the edge", "wrap around"}},
                     {.key = "order",
                      .title = "Interpolation",
                      .type = Type::integer,
                      .help =
                          "0 takes the nearest sample; 1 interpolates linearly. auto is 1 for real "
                          "images, and 0 for complex ones, whose noise would partly cancel.",
                      .range = {0, 1},
                      .rare = true,
                      .choice_titles = {"nearest sample", "linear"}},
                     {.key = "cval",
                      .title = "Fill value",
                      .initial = to_value(0.0),
                      .help = "The real value outside the image.",
                      .range = {-1e30, 1e30},
                      .usual = Range{-10, 10},
                      .used_when = {{"mode", {"constant"}}},
                      .rare = true},
                     {.key = "copies",
                      .title = "Copies",
                      .type = Type::integer,
                      .initial = to_value(1.0),
                      .help = "How many images to make of each, with draws of their own.",
                      .range = {1, 4096},
                      .usual = Range{1, 32}}},
      .apply = [](const Stage& stage, PipelineBatch& batch) { apply_deform(stage, batch, {}); },
      .takes_cubes = true};
  return type;
}

}  // namespace rfiscope::stages
