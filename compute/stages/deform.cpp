#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "stages/stages.h"

namespace rfiscope::stages {
namespace {

/// The input position that each output position reads, and the output's shape.
struct Map {
  /// A line for each input coordinate: its change per output row, per output column, and origin.
  std::array<std::array<double, 3>, 2> lines{{{1, 0, 0}, {0, 1, 0}}};
  Shape shape;

  /// The map of this one's output put through `next`.
  Map then(const Map& next) const {
    Map both{.shape = next.shape};
    for (int axis = 0; axis < 2; ++axis) {
      const auto [per_row, per_col, origin] = lines[axis];
      for (int term = 0; term < 3; ++term) {
        both.lines[axis][term] = per_row * next.lines[0][term] + per_col * next.lines[1][term];
      }
      both.lines[axis][2] += origin;
    }
    return both;
  }

  bool operator==(const Map&) const = default;
};

/// Exact at quarter turns, where a stray 1e-16 would decide between two equally near samples.
std::array<double, 2> cosine_and_sine(double degrees) {
  const double radians = std::fmod(degrees, 360) * std::numbers::pi / 180;
  if (std::fmod(degrees, 90) != 0) return {std::cos(radians), std::sin(radians)};
  return {std::round(std::cos(radians)), std::round(std::sin(radians))};
}

Map rotation(const Stage& step, Shape shape) {
  const auto [c, s] = cosine_and_sine(step.number("angle"));
  const double height = shape.rows - 1;
  const double width = shape.cols - 1;
  std::vector<double> centre = step["center"].numbers;
  if (centre.empty() || step.flag("reshape")) centre = {height / 2, width / 2};
  std::vector<double> pivot = centre;
  if (step.flag("reshape")) {
    pivot = {(std::abs(c) * height + std::abs(s) * width) / 2,
             (std::abs(s) * height + std::abs(c) * width) / 2};
    shape = checked_shape(std::nearbyint(2 * pivot[0] + 1), std::nearbyint(2 * pivot[1] + 1));
  }
  return {{{{c, s, centre[0] - c * pivot[0] - s * pivot[1]},
            {-s, c, centre[1] + s * pivot[0] - c * pivot[1]}}},
          shape};
}

Map translation(const Stage& step, Shape shape) {
  const std::vector<double>& shift = step["shift"].numbers;
  return {{{{1, 0, -shift[0]}, {0, 1, -shift[1]}}}, shape};
}

const Declaration& rotate() {
  static const Declaration declaration{
      .name = "rotate",
      .help = "Turns the image about a point.",
      .parameters = {
          {.key = "angle",
           .initial = of(0.0),
           .help = "Anticlockwise with row 0 on top, so clockwise with the first channel below.",
           .range = {-360, 360},
           .usual = Range{-180, 180},
           .unit = "°"},
          {.key = "center",
           .arity = Arity::pair,
           .help = "The point that stays; auto is the middle of the image.",
           .range = {-1e7, 1e7},
           .slider = Slider::within_image,
           .unit = "samples",
           .parts = {"channel", "time"}},
          {.key = "reshape",
           .type = Type::flag,
           .initial = of(0.0),
           .help = "Enlarges the image to hold all of the turned one. center is then unused."}}};
  return declaration;
}

const Declaration& translate() {
  static const Declaration declaration{
      .name = "translate",
      .help = "Moves the image.",
      .parameters = {{.key = "shift",
                      .arity = Arity::pair,
                      .initial = {.numbers = {0, 0}},
                      .help = "Positive values move the content to higher indices.",
                      .range = {-1e7, 1e7},
                      .slider = Slider::across_image,
                      .unit = "samples",
                      .parts = {"channels", "times"}}}};
  return declaration;
}

Map chain(const std::vector<Stage>& steps, Shape shape) {
  Map map{.shape = shape};
  for (const Stage& step : steps) {
    if (!step.enabled) continue;
    const bool rotates = step.declaration == &rotate();
    map = map.then(rotates ? rotation(step, map.shape) : translation(step, map.shape));
  }
  return map;
}

FixedCoordinate fixed(const std::array<double, 3>& line, Shape shape) {
  const auto [per_row, per_col, origin] = line;
  if (std::abs(per_row) * shape.rows + std::abs(per_col) * shape.cols + std::abs(origin) > 2e9) {
    throw Error("its steps reach over 2e9 samples from the image; use smaller shifts.");
  }
  const auto bits = [](double value) { return std::llround(value * FixedCoordinate::kOne); };
  return {.origin = bits(origin), .per_row = bits(per_row), .per_col = bits(per_col)};
}

void apply(const Stage& stage, Flow& flow) {
  const Map map = chain(stage["steps"].steps, flow.shape());
  if (map == Map{.shape = flow.shape()}) return;

  const Warp warp{.row = fixed(map.lines[0], map.shape),
                  .col = fixed(map.lines[1], map.shape),
                  .boundary = stage.choice<Boundary>("mode"),
                  .linear = stage.number("order") == 1,
                  .outside = static_cast<float>(stage.number("cval"))};
  if (warp.linear && flow.layout().complex) {
    flow.warn(
        "order 1 averages complex samples across phases, which cuts the noise to about 0.7 and "
        "smears RFI outside its label; use order 0, or deform after amplitude or channels.");
  }
  flow.warp(warp, map.shape, chain(stage["steps"].steps, flow.largest()).shape);
}

}  // namespace

const Declaration& deform() {
  static const Declaration declaration{
      .name = "deform",
      .help =
          "Chains its steps into one coordinate map and samples the image once. Labels follow "
          "the nearest sample.",
      .parameters = {{.key = "steps",
                      .type = Type::steps,
                      .arity = Arity::list,
                      .help = "In the order in which they act on the image.",
                      .steps = {&rotate(), &translate()}},
                     {.key = "mode",
                      .type = Type::choice,
                      .initial = of("constant"),
                      .help =
                          "What lies left of the samples abcd: an invalid cval, aaa (edge), cba "
                          "(symmetric), dcb (reflect) or bcd (wrap).",
                      .choices = {"constant", "edge", "symmetric", "reflect", "wrap"}},
                     {.key = "order",
                      .type = Type::integer,
                      .initial = of(1.0),
                      .help = "0 takes the nearest sample; 1 interpolates linearly.",
                      .range = {0, 1}},
                     {.key = "cval",
                      .initial = of(0.0),
                      .help = "The real value outside the image.",
                      .range = {-1e30, 1e30},
                      .usual = Range{-10, 10},
                      .used_when = {{"mode", {"constant"}}}}},
      .apply = apply};
  return declaration;
}

}  // namespace rfiscope::stages
