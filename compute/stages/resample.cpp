// The stages that filter images or change their size. They share three jobs.

#include "primitives/resample.h"

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "stages/axes.h"

namespace rfiscope::stages {
namespace {

/// The position of the first new sample along an axis, and the spacing, both in old samples.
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
void resample(PipelineBatch& batch, const Job& job, Shape shape, Shape largest, Stride rows,
              Stride cols, Shape factor = {1, 1}) {
  const Layout before = batch.layout();
  batch.pixels.transform(before.resized({1, shape.rows, shape.cols}), job);
  batch.update_geometry(
      before, largest,
      [&](int /*image*/, AxisMaps& axis_maps) {
        axis_maps[kRowAxis] = axis_maps[kRowAxis].sampled(rows.offset, rows.ratio);
        axis_maps[kColAxis] = axis_maps[kColAxis].sampled(cols.offset, cols.ratio);
      },
      factor);
}

/// Records how many samples the last block of each axis has to spare, or lacks. A block starts
/// every `factor` samples, and takes the labels of its first `used`.
void note_remainders(PipelineBatch& batch, Shape factor, Shape used) {
  const Shape shape = batch.shape();
  batch.geometry.note_remainder(kRowAxis, (shape.rows - 1) % factor.rows + 1 - used.rows);
  batch.geometry.note_remainder(kColAxis, (shape.cols - 1) % factor.cols + 1 - used.cols);
}

/// Runs a job that keeps one sample in every `factor`, with the labels of `used` samples.
template <class Job>
void thin_out(PipelineBatch& batch, const Job& job, Shape factor, Shape used) {
  note_remainders(batch, factor, used);
  resample(batch, job, divided(batch.shape(), factor), divided(batch.geometry.largest, factor),
           {0, 1.0 * factor.rows}, {0, 1.0 * factor.cols}, factor);
}

Stride centred(double ratio) {
  return {(ratio - 1) / 2, ratio};
}

void reduce_blocks(PipelineBatch& batch, Shape factor, bool maximum) {
  const Shape shape = batch.shape();
  const Shape block{std::min(factor.rows, shape.rows), std::min(factor.cols, shape.cols)};
  note_remainders(batch, factor, block);
  resample(batch, BlockJob{.block = block, .maximum = maximum}, divided(shape, factor),
           divided(batch.geometry.largest, factor), centred(block.rows), centred(block.cols),
           factor);
}

void rescale_to(PipelineBatch& batch, Shape shape) {
  checked_shape(shape.rows, shape.cols);
  if (shape == batch.shape()) {
    batch.update_geometry(batch.layout(), shape, [](int /*image*/, AxisMaps& /*axis_maps*/) {});
    return;
  }
  batch.defer_until_split(
      batch.layout().resized({1, shape.rows, shape.cols}).bytes(), [shape](PipelineBatch& part) {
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

/// Halves the axes whose `factor` is 2.
void halve(PipelineBatch& batch, Shape factor, int taps) {
  if (taps == 2) {
    reduce_blocks(batch, factor, false);
    return;
  }
  const auto along = [taps](int stride) { return binomial(stride == 2 ? taps : 1, stride); };
  thin_out(batch, FilterJob{.rows = along(factor.rows), .cols = along(factor.cols)}, factor,
           factor);
  // A new sample lies on the first of two old ones, and takes the labels of both.
  if (factor.rows == 2) batch.geometry.shift_footprints(kRowAxis, 0.25);
  if (factor.cols == 2) batch.geometry.shift_footprints(kColAxis, 0.25);
}

int taps_of(const Stage& stage) {
  return std::stoi(stage.word("taps"));
}

void apply_decimate(const Stage& stage, PipelineBatch& batch) {
  const Shape factor = shape_in(stage, "factor");
  if (factor.samples() > 1) thin_out(batch, RescaleJob{.factor = factor}, factor, {1, 1});
}

void apply_block_mean(const Stage& stage, PipelineBatch& batch) {
  reduce_blocks(batch, shape_in(stage, "factor"), false);
}

void apply_block_max(const Stage& stage, PipelineBatch& batch) {
  if (batch.layout().complex) {
    throw Error(
        "complex samples have no maximum; put amplitude or channels before it, or use block_mean.");
  }
  reduce_blocks(batch, shape_in(stage, "factor"), true);
}

void apply_lowpass(const Stage& stage, PipelineBatch& batch) {
  FilterJob job;
  for (const int axis : axes_of(stage, "axes", batch)) {
    (axis == kRowAxis ? job.rows : job.cols) = binomial(taps_of(stage), 1);
  }
  batch.pixels.transform(batch.layout(), job);
}

void apply_rescale(const Stage& stage, PipelineBatch& batch) {
  rescale_to(batch, shape_in(stage, "shape"));
}

void apply_downsize(const Stage& stage, PipelineBatch& batch) {
  constexpr Shape kHalf{2, 2};
  const Shape start = batch.shape();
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
  while (batch.shape() != wanted) halve(batch, kHalf, taps_of(stage));
}

void apply_downsize_clean(const Stage& stage, PipelineBatch& batch) {
  const Shape wanted = shape_in(stage, "shape");
  while (true) {
    const Shape factor{batch.shape().rows > 2 * wanted.rows ? 2 : 1,
                       batch.shape().cols > 2 * wanted.cols ? 2 : 1};
    if (factor.samples() == 1) break;
    halve(batch, factor, taps_of(stage));
  }
  rescale_to(batch, wanted);
}

Reach reach_of_blocks(const Stage& stage, const PipelineBatch& /*batch*/) {
  const Shape factor = shape_in(stage, "factor");
  return {.rows = {.multiple = factor.rows}, .cols = {.multiple = factor.cols}};
}

/// Each sample takes the prediction of the nearest kept sample, which at a tile's edge may lie in
/// the neighbouring tile. So tiles need a margin of half a block.
Reach reach_of_decimate(const Stage& stage, const PipelineBatch& /*batch*/) {
  const Shape factor = shape_in(stage, "factor");
  return {.rows = {factor.rows / 2, factor.rows}, .cols = {factor.cols / 2, factor.cols}};
}

Reach reach_of_lowpass(const Stage& stage, const PipelineBatch& /*batch*/) {
  return {.rows = {.margin = taps_of(stage) / 2}, .cols = {.margin = taps_of(stage) / 2}};
}

/// Without a shape, it halves once.
Reach reach_of_downsize(const Stage& stage, const PipelineBatch& /*batch*/) {
  const Reach::Along halving{taps_of(stage) / 2, 2, !stage["shape"].numbers.empty()};
  return {halving, halving};
}

Parameter lengths(const char* key, const char* title, std::vector<double> initial, const char* help,
                  Range usual) {
  return {.key = key,
          .title = title,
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
  return lengths("factor", "Factor", {2, 2}, "The shape of a block. The last ones may be smaller.",
                 {1, 64});
}

Parameter halving_taps() {
  return {.key = "taps",
          .title = "Filter length",
          .type = Type::choice,
          .initial = to_value("5"),
          .help =
              "A halving is lowpass with 3, 5 or 9 taps and then decimation by 2. With 1 it only "
              "decimates, and with 2 it takes block_mean.",
          .choices = {"1", "2", "3", "5", "9"}};
}

}  // namespace

const StageType& decimate() {
  static const StageType type{
      .name = "decimate",
      .title = "Decimate",
      .help = "Keeps the first sample of each block, with its label. Narrow RFI may be lost.",
      .reach = reach_of_decimate,
      .parameters = {block_factor()},
      .apply = apply_decimate,
      .topic = Topic::resampling};
  return type;
}

const StageType& block_mean() {
  static const StageType type{
      .name = "block_mean",
      .title = "Block mean",
      .help = "Averages each block's valid samples. A block is labelled if any of its samples is.",
      .reach = reach_of_blocks,
      .parameters = {block_factor()},
      .apply = apply_block_mean,
      .topic = Topic::resampling};
  return type;
}

const StageType& block_max() {
  static const StageType type{
      .name = "block_max",
      .title = "Block maximum",
      .help =
          "Takes the greatest of each block's valid samples, which must be real. A block is "
          "labelled if any of its samples is.",
      .reach = reach_of_blocks,
      .parameters = {block_factor()},
      .apply = apply_block_max,
      .topic = Topic::resampling};
  return type;
}

const StageType& lowpass() {
  static const StageType type{
      .name = "lowpass",
      .title = "Low-pass filter",
      .help =
          "Smooths the valid samples with a binomial filter, renormalised at edges and gaps. "
          "Labels stay as they are.",
      .reach = reach_of_lowpass,
      .parameters = {{.key = "taps",
                      .title = "Filter length",
                      .type = Type::choice,
                      .initial = to_value("5"),
                      .help = "The filter's length: 3 has the weights 1, 2, 1.",
                      .choices = {"3", "5", "9"}},
                     {.key = "axes",
                      .title = "Axes",
                      .type = Type::axis,
                      .arity = Arity::list,
                      .initial = {.words = {"0", "1"}},
                      .help = "The axes to smooth along."}},
      .apply = apply_lowpass,
      .topic = Topic::resampling};
  return type;
}

const StageType& rescale() {
  static const StageType type{
      .name = "rescale",
      .title = "Rescale",
      .help =
          "Resizes by bilinear interpolation, without antialiasing. Labels follow the nearest "
          "sample.",
      .parameters = {lengths("shape", "Shape", {256, 256}, "The new shape; SAM takes 1024.",
                             {8, 1024})},
      .apply = apply_rescale,
      .topic = Topic::resampling};
  return type;
}

const StageType& downsize() {
  static const StageType type{
      .name = "downsize",
      .title = "Halve",
      .help =
          "Halves both axes, rounding up, until they have a given shape. A sample is labelled if "
          "any that it replaces is.",
      .reach = reach_of_downsize,
      .parameters = {lengths("shape", "Shape", {}, "The new shape; auto halves once.", {1, 1024}),
                     halving_taps()},
      .apply = apply_downsize,
      .topic = Topic::resampling};
  return type;
}

const StageType& downsize_clean() {
  static const StageType type{
      .name = "downsize_clean",
      .title = "Halve and rescale",
      .help =
          "Reaches any shape with little aliasing: halves each axis while it is over twice too "
          "long, and then rescales.",
      .parameters = {lengths("shape", "Shape", {128, 128}, "The new shape.", {8, 1024}),
                     halving_taps()},
      .apply = apply_downsize_clean,
      .topic = Topic::resampling};
  return type;
}

}  // namespace rfiscope::stages
