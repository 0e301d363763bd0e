#include "stages/deform_steps.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "stages/axes.h"

namespace rfiscope::stages {
namespace {

/// Exact at quarter turns, where a stray 1e-16 would decide between two equally near samples.
std::array<double, 2> cosine_and_sine(double degrees) {
  const double radians = std::fmod(degrees, 360) * std::numbers::pi / 180;
  if (std::fmod(degrees, 90) != 0) return {std::cos(radians), std::sin(radians)};
  return {std::round(std::cos(radians)), std::round(std::sin(radians))};
}

/// Returns a key's value for an axis; none for the slices if two values are given. A single value
/// serves every axis, with a separate draw for each unless `together`.
std::optional<double> for_axis(const Step& step, const RangeSampler& dice, const char* key,
                               int axis, bool together) {
  const auto given = static_cast<int>((*step.settings)[key].numbers.size());
  const int part = given == 1 ? 0 : axis - (3 - given);
  if (part < 0) return std::nullopt;
  return dice.number(*step.settings, key, part, together ? 0 : axis);
}

void set_rotation(Affine& map, const Step& step, const RangeSampler& dice) {
  const auto [c, s] = cosine_and_sine(dice.number(*step.settings, "angle"));
  const auto [a, b] = std::minmax(step.axes[0], step.axes[1]);
  const bool reshapes = step.settings->flag("reshape");
  const double height = map.extents[a] - 1;
  const double width = map.extents[b] - 1;
  std::array centre{height / 2, width / 2};
  if (!reshapes && !(*step.settings)["center"].numbers.empty()) {
    for (int i = 0; i < 2; ++i) centre[i] = dice.number(*step.settings, "center", i, i);
  }
  std::array pivot = centre;
  if (reshapes) {
    pivot = {(std::abs(c) * height + std::abs(s) * width) / 2,
             (std::abs(s) * height + std::abs(c) * width) / 2};
    const Shape plane =
        checked_shape(std::nearbyint(2 * pivot[0] + 1), std::nearbyint(2 * pivot[1] + 1));
    map.extents[a] = plane.rows;
    map.extents[b] = plane.cols;
    checked_shape(1.0 * map.extents[kSliceAxis] * map.extents[kRowAxis], map.extents[kColAxis]);
  }
  map.lines[a][a] = map.lines[b][b] = c;
  map.lines[a][b] = s;
  map.lines[b][a] = -s;
  map.lines[a][Affine::kOrigin] = centre[0] - c * pivot[0] - s * pivot[1];
  map.lines[b][Affine::kOrigin] = centre[1] + s * pivot[0] - c * pivot[1];
}

void set_zoom(Affine& map, int axis, double factor) {
  const double middle = (map.extents[axis] - 1) / 2.0;
  map.lines[axis][axis] = 1 / factor;
  map.lines[axis][Affine::kOrigin] = middle - middle / factor;
}

void check(const Step& step) {
  const Stage& settings = *step.settings;
  if (step.is("rotate") && step.axes.size() != 2) {
    throw Error("{} turns in a plane, so give it two axes, not {}.", settings.name,
                step.axes.size());
  }
  for (const Parameter& parameter : settings.type->parameters) {
    if (parameter.arity == Arity::per_axis &&
        std::ssize(settings[parameter.key].numbers) > 3 - step.first_axis) {
      throw Error("{}.{} has 3 values, but the images have 2 axes; give 2, or use --cube.",
                  settings.name, parameter.key);
    }
  }
}

StageType with_probability(StageType step) {
  step.parameters.push_back({.key = "probability",
                             .title = "Probability",
                             .initial = to_value(1.0),
                             .help = "The chance that a copy gets this step.",
                             .range = {0, 1},
                             .rare = true});
  return step;
}

}  // namespace

double RangeSampler::number(const Stage& step, std::string_view key, std::size_t part,
                            std::size_t draw) const {
  const Value& value = step[key];
  if (value.maxima.empty()) return value.numbers[part];
  const double share = random_ ? random_->keyed(key).keyed(draw).uniform() : share_;
  return Range{value.numbers[part], value.maxima[part]}.at(share);
}

bool Step::is_drawn() const {
  const auto ranges = [](const Value& value) { return !value.maxima.empty(); };
  return is("elastic") || settings->number("probability") < 1 ||
         std::ranges::any_of(settings->values, ranges);
}

Affine Step::map(const RangeSampler& dice, const Triple& extents) const {
  Affine map{.extents = extents};
  if (is("rotate")) set_rotation(map, *this, dice);
  if (is("flip")) {
    for (const int axis : axes) set_zoom(map, axis, -1);
  }
  for (int axis = first_axis; axis < 3; ++axis) {
    if (is("scale"))
      set_zoom(map, axis,
               for_axis(*this, dice, "factor", axis, settings->flag("keep_aspect")).value_or(1));
    if (is("translate"))
      map.lines[axis][Affine::kOrigin] = -for_axis(*this, dice, "shift", axis, false).value_or(0);
  }
  return map;
}

std::vector<Step> steps_of(const Stage& stage, const PipelineBatch& batch) {
  std::vector<Step> steps;
  for (int index = -1; const Stage& settings : stage["steps"].steps) {
    ++index;
    if (!settings.enabled || settings.number("probability") == 0) continue;
    Step step{&settings, index, batch.layout().first_axis()};
    if (step.is("flip") || step.is("rotate")) step.axes = axes_of(settings, "axes", batch);
    check(step);
    steps.push_back(step);
  }
  return steps;
}

const StageType& flip() {
  static const StageType type =
      with_probability({.name = "flip",
                        .title = "Flip",
                        .help = "Reverses the image.",
                        .parameters = {{.key = "axes",
                                        .title = "Axes",
                                        .type = Type::axis,
                                        .arity = Arity::list,
                                        .initial = to_value("time"),
                                        .help = "The axes to reverse."}}});
  return type;
}

const StageType& translate() {
  static const StageType type = with_probability(
      {.name = "translate",
       .title = "Translate",
       .help = "Moves the image.",
       .parameters = {{.key = "shift",
                       .title = "Shift",
                       .arity = Arity::per_axis,
                       .initial = {.numbers = {0, 0}},
                       .help = "Positive values move the content to higher indices.",
                       .range = {-1e7, 1e7},
                       .slider = Slider::across_image,
                       .unit = "samples",
                       .parts = {"slices", "channels", "times"},
                       .drawable = true}}});
  return type;
}

const StageType& scale() {
  static const StageType type = with_probability(
      {.name = "scale",
       .title = "Zoom",
       .help = "Zooms about the middle, keeping the shape.",
       .parameters = {{.key = "factor",
                       .title = "Factor",
                       .arity = Arity::per_axis,
                       .initial = {.numbers = {1, 1}},
                       .help = "Above 1 magnifies.",
                       .range = {1e-3, 1e3},
                       .usual = Range{0.25, 4},
                       .slider = Slider::logarithmic,
                       .parts = {"slices", "channels", "times"},
                       .drawable = true,
                       .neutral = 1},
                      {.key = "keep_aspect",
                       .title = "Keep aspect",
                       .type = Type::flag,
                       .initial = to_value(1.0),
                       .help = "Lets one draw serve all the axes, where factor is a range.",
                       .rare = true}}});
  return type;
}

const StageType& rotate() {
  static const StageType type = with_probability(
      {.name = "rotate",
       .title = "Rotate",
       .help = "Turns the image about a point.",
       .parameters = {
           {.key = "angle",
            .title = "Angle",
            .initial = to_value(0.0),
            .help = "Anticlockwise with row 0 on top, so clockwise with the first channel below.",
            .range = {-360, 360},
            .usual = Range{-180, 180},
            .unit = "°",
            .drawable = true},
           {.key = "center",
            .title = "Centre",
            .arity = Arity::pair,
            .help = "The point that stays, along the two axes; auto is the middle of the image.",
            .range = {-1e7, 1e7},
            .slider = Slider::within_image,
            .unit = "samples",
            .parts = {"channel", "time"},
            .drawable = true,
            .rare = true},
           {.key = "reshape",
            .title = "Enlarge to fit",
            .type = Type::flag,
            .initial = to_value(0.0),
            .help = "Enlarges the image to hold all of the turned one. center is then unused.",
            .rare = true},
           {.key = "axes",
            .title = "Axes",
            .type = Type::axis,
            .arity = Arity::list,
            .initial = {.words = {"-2", "-1"}},
            .help = "The plane to turn a cube in, in either order.",
            .for_cubes = true,
            .is_plane = true}}});
  return type;
}

const StageType& elastic() {
  static const StageType type = with_probability(
      {.name = "elastic",
       .title = "Elastic",
       .help = "Displaces each sample by a smooth random field, of about alpha / (6 sigma) samples "
               "rms in 2-D.",
       .parameters = {{.key = "sigma",
                       .title = "Smoothness",
                       .initial = to_value(8.0),
                       .help = "Of the Gaussian that smooths uniform noise from -1 to 1.",
                       .range = {0.1, 256},
                       .usual = Range{1, 64},
                       .slider = Slider::logarithmic,
                       .unit = "samples",
                       .drawable = true},
                      {.key = "alpha",
                       .title = "Strength",
                       .initial = to_value(100.0),
                       .help = "Multiplies the smoothed noise.",
                       .range = {0, 1e5},
                       .usual = Range{0, 1000},
                       .unit = "samples",
                       .drawable = true}}});
  return type;
}

}  // namespace rfiscope::stages
