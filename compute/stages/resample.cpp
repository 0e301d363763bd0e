// The stages that filter images or change their size. They share three jobs.

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "stages/axes.h"

namespace rfiscope::stages {
namespace {

/// How one axis is sampled anew, in old samples.
struct Stride {
  double offset = 0;
  double ratio = 1;
};

Shape shape_in(const Stage& stage, const char* key) {
  const std::vector<double>& numbers = stage[key].numbers;
  return {static_cast<int>(numbers[0]), static_cast<int>(numbers[1])};
}

Shape divided(Shape shape, Shape factor) {
  return {divide_up(shape.rows, factor.rows), divide_up(shape.cols, factor.cols)};
}

template <class Job>
void resample(Flow& flow, const Job& job, Shape shape, Shape largest, Stride rows, Stride cols) {
  const Layout before = flow.layout();
  flow.transform(before.resized({1, shape.rows, shape.cols}), job);
  flow.remeasure(before, largest, [&](int /*image*/, Rulers& rulers) {
    rulers[kRowAxis] = rulers[kRowAxis].sampled(rows.offset, rows.ratio);
    rulers[kColAxis] = rulers[kColAxis].sampled(cols.offset, cols.ratio);
  });
}

/// For jobs that keep every so-manieth sample.
template <class Job>
void thin_out(Flow& flow, const Job& job, Shape factor) {
  resample(flow, job, divided(flow.shape(), factor), divided(flow.largest(), factor),
           {0, 1.0 * factor.rows}, {0, 1.0 * factor.cols});
}

Stride centred(double ratio) {
  return {(ratio - 1) / 2, ratio};
}

void reduce_blocks(Flow& flow, Shape factor, bool maximum) {
  const Shape shape = flow.shape();
  const Shape block{std::min(factor.rows, shape.rows), std::min(factor.cols, shape.cols)};
  resample(flow, BlockJob{.block = block, .maximum = maximum}, divided(shape, factor),
           divided(flow.largest(), factor), centred(block.rows), centred(block.cols));
}

void rescale_to(Flow& flow, Shape shape) {
  checked_shape(shape.rows, shape.cols);
  if (shape == flow.shape()) {
    flow.remeasure(flow.layout(), shape, [](int /*image*/, Rulers& /*rulers*/) {});
    return;
  }
  flow.after_split(flow.layout().resized({1, shape.rows, shape.cols}).bytes(), [shape](Flow& part) {
    const Shape from = part.shape();
    resample(part, RescaleJob{}, shape, shape, centred(1.0 * from.rows / shape.rows),
             centred(1.0 * from.cols / shape.cols));
  });
}

AxisFilter binomial(int taps, int stride) {
  AxisFilter filter{taps, stride};
  for (int length = 1; length < taps; ++length) {
    for (int i = length; i >= 0; --i)
      filter.weights[i] = (filter.weights[i] + (i > 0 ? filter.weights[i - 1] : 0)) / 2;
  }
  return filter;
}

/// Along the axes whose `factor` is 2.
void halve(Flow& flow, Shape factor, int taps) {
  if (taps == 2) {
    reduce_blocks(flow, factor, false);
    return;
  }
  const auto along = [taps](int stride) { return binomial(stride == 2 ? taps : 1, stride); };
  thin_out(flow, FilterJob{.rows = along(factor.rows), .cols = along(factor.cols)}, factor);
}

int taps_of(const Stage& stage) {
  return std::stoi(stage.word("taps"));
}

void apply_decimate(const Stage& stage, Flow& flow) {
  const Shape factor = shape_in(stage, "factor");
  if (factor.samples() > 1) thin_out(flow, RescaleJob{.factor = factor}, factor);
}

void apply_block_mean(const Stage& stage, Flow& flow) {
  reduce_blocks(flow, shape_in(stage, "factor"), false);
}

void apply_block_max(const Stage& stage, Flow& flow) {
  if (flow.layout().complex) {
    throw Error(
        "complex samples have no maximum; put amplitude or channels before it, or use block_mean.");
  }
  reduce_blocks(flow, shape_in(stage, "factor"), true);
}

void apply_lowpass(const Stage& stage, Flow& flow) {
  FilterJob job;
  for (const int axis : axes_of(stage, "axes", flow)) {
    (axis == kRowAxis ? job.rows : job.cols) = binomial(taps_of(stage), 1);
  }
  flow.transform(flow.layout(), job);
}

void apply_rescale(const Stage& stage, Flow& flow) {
  rescale_to(flow, shape_in(stage, "shape"));
}

void apply_downsize(const Stage& stage, Flow& flow) {
  constexpr Shape kHalf{2, 2};
  const Shape start = flow.shape();
  const Shape wanted =
      stage["shape"].numbers.empty() ? divided(start, kHalf) : shape_in(stage, "shape");
  std::vector<std::string> passed;
  for (Shape shape = start; shape != wanted;) {
    if (shape.samples() == 1) {
      passed.resize(std::clamp<std::size_t>(passed.size(), 1, 4), "1 x 1");
      throw Error(
          "halving {} x {} never gives {} x {}; choose a shape such as {}, or use downsize_clean.",
          start.rows, start.cols, wanted.rows, wanted.cols, list_of(passed, "or"));
    }
    shape = divided(shape, kHalf);
    passed.push_back(fmt::format("{} x {}", shape.rows, shape.cols));
  }
  while (flow.shape() != wanted) halve(flow, kHalf, taps_of(stage));
}

void apply_downsize_clean(const Stage& stage, Flow& flow) {
  const Shape wanted = shape_in(stage, "shape");
  while (true) {
    const Shape factor{flow.shape().rows > 2 * wanted.rows ? 2 : 1,
                       flow.shape().cols > 2 * wanted.cols ? 2 : 1};
    if (factor.samples() == 1) break;
    halve(flow, factor, taps_of(stage));
  }
  rescale_to(flow, wanted);
}

Parameter lengths(const char* key, std::vector<double> initial, const char* help, Range usual) {
  return {.key = key,
          .type = Type::integer,
          .arity = Arity::pair,
          .initial = {.numbers = std::move(initial)},
          .help = help,
          .range = {1, 1 << 24},
          .usual = usual,
          .slider = Slider::logarithmic,
          .unit = "samples",
          .parts = {"channels", "times"}};
}

Parameter block_factor() {
  return lengths("factor", {2, 2}, "The shape of a block. The last ones may be smaller.", {1, 64});
}

Parameter halving_taps() {
  return {.key = "taps",
          .type = Type::choice,
          .initial = of("5"),
          .help =
              "A halving is lowpass with 3, 5 or 9 taps and then decimation by 2. With 1 it only "
              "decimates, and with 2 it takes block_mean.",
          .choices = {"1", "2", "3", "5", "9"}};
}

}  // namespace

const Declaration& decimate() {
  static const Declaration declaration{
      .name = "decimate",
      .help = "Keeps the first sample of each block, with its label. Narrow RFI may be lost.",
      .parameters = {block_factor()},
      .apply = apply_decimate};
  return declaration;
}

const Declaration& block_mean() {
  static const Declaration declaration{
      .name = "block_mean",
      .help = "Averages each block's valid samples. A block is labelled if any of its samples is.",
      .parameters = {block_factor()},
      .apply = apply_block_mean};
  return declaration;
}

const Declaration& block_max() {
  static const Declaration declaration{
      .name = "block_max",
      .help =
          "Takes the greatest of each block's valid samples, which must be real. A block is "
          "labelled if any of its samples is.",
      .parameters = {block_factor()},
      .apply = apply_block_max};
  return declaration;
}

const Declaration& lowpass() {
  static const Declaration declaration{
      .name = "lowpass",
      .help =
          "Smooths the valid samples with a binomial filter, renormalised at edges and gaps. "
          "Labels stay as they are.",
      .parameters = {{.key = "taps",
                      .type = Type::choice,
                      .initial = of("5"),
                      .help = "The filter's length: 3 has the weights 1, 2, 1.",
                      .choices = {"3", "5", "9"}},
                     {.key = "axes",
                      .type = Type::axis,
                      .arity = Arity::list,
                      .initial = {.words = {"0", "1"}},
                      .help = "The axes to smooth along."}},
      .apply = apply_lowpass};
  return declaration;
}

const Declaration& rescale() {
  static const Declaration declaration{
      .name = "rescale",
      .help =
          "Resizes by bilinear interpolation, without antialiasing. Labels follow the nearest "
          "sample.",
      .parameters = {lengths("shape", {256, 256}, "The new shape; SAM takes 1024.", {8, 1024})},
      .apply = apply_rescale};
  return declaration;
}

const Declaration& downsize() {
  static const Declaration declaration{
      .name = "downsize",
      .help =
          "Halves both axes, rounding up, until they have a given shape. A sample is labelled if "
          "any that it replaces is.",
      .parameters = {lengths("shape", {}, "The new shape; auto halves once.", {1, 1024}),
                     halving_taps()},
      .apply = apply_downsize};
  return declaration;
}

const Declaration& downsize_clean() {
  static const Declaration declaration{
      .name = "downsize_clean",
      .help =
          "Reaches any shape with little aliasing: halves each axis while it is over twice too "
          "long, and then rescales.",
      .parameters = {lengths("shape", {128, 128}, "The new shape.", {8, 1024}), halving_taps()},
      .apply = apply_downsize_clean};
  return declaration;
}

}  // namespace rfiscope::stages
