#include <algorithm>
#include <bit>
#include <numbers>

#include "core/text.h"
#include "primitives/fourier.h"
#include "stages/axes.h"

namespace rfiscope::stages {
namespace {

enum class Norm : std::uint8_t { backward, ortho, forward };
enum class Taper : std::uint8_t { none, hann, blackman_harris };
using Domain = AxisMeaning::Domain;

/// Returns a periodic window, as suits spectra, or no weights for Taper::none.
std::vector<float> taper_of(Taper taper, int length) {
  if (taper == Taper::none || length == 1) return {};
  const auto terms = taper == Taper::hann ? std::array{0.5, -0.5, 0.0, 0.0}
                                          : std::array{0.35875, -0.48829, 0.14128, -0.01168};
  std::vector<float> weights(length);
  for (int i = 0; i < length; ++i) {
    // Horner's form of the sum of terms[k] * cos(k x).
    const double c = std::cos(2 * std::numbers::pi * i / length);
    weights[i] =
        static_cast<float>(terms[0] - terms[2] +
                           c * (terms[1] - 3 * terms[3] + c * (2 * terms[2] + c * 4 * terms[3])));
  }
  return weights;
}

int full_length(const Stage& stage, int bins) {
  const int even = checked_shape(1, std::max(1.0, 2.0 * bins - 2)).cols;
  if (stage["length"].numbers.empty()) return even;
  const auto length = static_cast<int>(stage.number("length"));
  if (length / 2 + 1 != bins) {
    throw Error("length is {}, but {} come from {} or {} samples; use one of those, or auto.",
                length, count_of(bins, "bin"), even, 2 * bins - 1);
  }
  return length;
}

double gain_of(Norm norm, bool inverse, int length) {
  if (norm == Norm::ortho) return 1 / std::sqrt(length);
  return (norm == Norm::backward) == inverse ? 1.0 / length : 1;
}

void transform_axis(const Stage& stage, PipelineBatch& batch, int axis, FourierKind kind,
                    bool inverse, double gain) {
  const Layout before = batch.layout();
  Triple extents = before.extents();
  const int length = kind == FourierKind::c2r ? full_length(stage, extents[axis]) : extents[axis];
  const int roll = stage.flag("shift") && kind == FourierKind::c2c ? length / 2 : 0;
  const Buffer<float> taper =
      batch.backend().upload(taper_of(stage.choice<Taper>("window"), extents[axis]));
  const float headroom = 0.25F / static_cast<float>(std::bit_ceil<unsigned>(length));
  gain *= gain_of(stage.choice<Norm>("norm"), inverse, length);
  FourierJob job{
      .left_out = static_cast<MaskBits>(kInvalid | (batch.pixels.take_blanking() ? kLabelled : 0)),
      .kind = kind,
      .inverse = inverse,
      .length = length,
      .lines = before.samples() / extents[axis] * batch.count(),
      .input_roll = inverse ? roll : 0,
      .output_roll = inverse ? 0 : roll,
      .taper = taper.get(),
      .headroom = headroom,
      .scale = static_cast<float>(gain) / headroom};
  for (int inner = axis + 1; inner < 3; ++inner) job.stride *= extents[inner];

  extents[axis] = job.outputs();
  // A waterfall that is larger than this already will come in tiles.
  if (before.samples() <= kMostSamples)
    checked_shape(1.0 * extents[kSliceAxis] * extents[kRowAxis], extents[kColAxis]);
  Layout after = before.resized(extents);
  after.complex = kind != FourierKind::c2r;
  batch.pixels.transform(after, job);

  Triple largest{1, batch.geometry.largest.rows, batch.geometry.largest.cols};
  if (kind == FourierKind::r2c) largest[axis] = largest[axis] / 2 + 1;
  if (kind == FourierKind::c2r) largest[axis] = std::max(length, 2 * (largest[axis] - 1));
  batch.update_geometry(before, {largest[kRowAxis], largest[kColAxis]},
                        [&](int /*image*/, AxisMaps& axis_maps) {
                          const double step = 1 / (length * axis_maps[axis].step);
                          axis_maps[axis] = {-job.output_roll * step, step};
                        });
}

/// Warns of settings that are valid but seldom meant. Call it before the transform.
void warn_of_mismatch(const Stage& stage, PipelineBatch& batch, int axis, FourierKind kind,
                      bool inverse) {
  AxisMeaning& meaning = batch.state.axes[axis];
  const bool shifts = stage.flag("shift") && kind == FourierKind::c2c;
  const bool of_spectrum = meaning.domain == Domain::reciprocal;
  if (inverse && of_spectrum && shifts != meaning.shifted)
    batch.warnings.emplace_back(
        "shift differs from that of the transform which it undoes; set them alike.");
  if (inverse && of_spectrum && !shifts && stage.choice<Taper>("window") != Taper::none)
    batch.warnings.emplace_back("the window falls to 0 at bin 0; use shift in both transforms.");
  if (inverse && meaning.domain == Domain::stored && batch.state.info.has_units)
    batch.warnings.emplace_back(
        "an inverse transform of stored data turns the sign of delay and fringe rate; use a "
        "forward one.");
  if (kind == FourierKind::c2r && meaning.length_before_r2c % 2 == 1 &&
      stage["length"].numbers.empty())
    batch.warnings.emplace_back(fmt::format("the spectrum is of an odd length; set length to {}.",
                                            meaning.length_before_r2c));
  meaning.shifted = shifts && !inverse;
  meaning.length_before_r2c = kind == FourierKind::r2c ? batch.layout().extents()[axis] : 0;
}

void follow_meaning(PipelineBatch& batch, int axis) {
  AxisMeaning& meaning = batch.state.axes[axis];
  if (meaning.may_be_mixed) {
    batch.warnings.emplace_back(
        fmt::format("a rotation mixes the {} axis with another, so the result has no units; move "
                    "it before deform.",
                    meaning.label));
  } else if (meaning.domain == Domain::stored && batch.state.info.uneven[axis]) {
    batch.warnings.emplace_back(fmt::format(
        "the {} axis is unevenly spaced, but the transform takes it for even, which smears the "
        "peaks; select a part without gaps.",
        meaning.label));
  }
  meaning.domain = meaning.domain == Domain::reciprocal ? Domain::offset : Domain::reciprocal;
}

void relabel_axes(const Stage& stage, PipelineBatch& batch, const std::vector<int>& axes) {
  const std::vector<std::string>& labels = stage["axis_labels"].words;
  if (labels.empty()) return;
  if (labels.size() != axes.size()) {
    throw Error("axis_labels has {} for {} in axes; give one for each, or none.",
                count_of(std::ssize(labels), "label"), axes.size());
  }
  AxisMeanings& meanings = batch.state.axes;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    meanings[axes[i]].label = labels[i];
    meanings[axes[i]].renamed = true;
  }
  for (const std::string& label : labels) {
    if (std::ranges::count(std::span(meanings).subspan(batch.layout().first_axis()), label,
                           &AxisMeaning::label) > 1) {
      throw Error("axis_labels has '{}', which another axis has already; choose another.", label);
    }
  }
}

double integer_gain(const Stage& stage, PipelineBatch& batch) {
  const IntegerFormat integers = batch.integers();
  batch.state.info.integers = {};
  if (!stage.flag("scale_integers")) return 1;
  if (integers.bits > 0) return 1 / integers.full_scale();
  batch.warnings.emplace_back(
      "scale_integers does nothing, since the data are not integers, or were scaled before.");
  return 1;
}

void apply_fft(const Stage& stage, PipelineBatch& batch) {
  require_amplitudes(batch);
  require_unturned(batch, "it");
  const auto kind = stage.choice<FourierKind>("kind");
  const bool inverse = kind == FourierKind::c2r || stage.flag("inverse");
  if (kind == FourierKind::r2c && batch.layout().complex) {
    throw Error("r2c needs real images; put amplitude before it, or use c2c.");
  }
  if (kind == FourierKind::r2c && inverse)
    throw Error("r2c only goes forward; its inverse is c2r.");
  if (kind == FourierKind::c2r && stage.choice<Taper>("window") != Taper::none) {
    throw Error("a window does not fit the half spectrum that c2r takes; set it to none.");
  }

  const std::vector<int> axes = axes_of(stage, "axes", batch);
  // The last listed axis is the one that is halved, so real input goes there first.
  std::vector<int> order = axes;
  if (kind == FourierKind::r2c) std::ranges::reverse(order);
  double gain = integer_gain(stage, batch);
  for (const int axis : order) {
    const FourierKind own = axis == axes.back() ? kind : FourierKind::c2c;
    warn_of_mismatch(stage, batch, axis, own, inverse);
    transform_axis(stage, batch, axis, own, inverse, std::exchange(gain, 1));
    follow_meaning(batch, axis);
  }
  relabel_axes(stage, batch, axes);
  batch.state.unlabelled_by = "fft";
}

Reach reach_of_fft(const Stage& stage, const PipelineBatch& batch) {
  const std::vector<int> axes = axes_of(stage, "axes", batch);
  return {.rows = {.whole = std::ranges::count(axes, kRowAxis) > 0},
          .cols = {.whole = std::ranges::count(axes, kColAxis) > 0}};
}

}  // namespace

const StageType& fft() {
  static const StageType type{
      .name = "fft",
      .title = "Fourier transform",
      .help =
          "Takes the Fourier transform, at any length and without padding. Frequency becomes "
          "delay, and time fringe rate. Invalid samples count as 0, a line that has no others "
          "stays invalid, and labels are cleared.",
      .reach = reach_of_fft,
      .parameters =
          {{.key = "axes",
            .title = "Axes",
            .type = Type::axis,
            .arity = Arity::list,
            .initial = to_value("time"),
            .help = "The axes to transform along."},
           {.key = "kind",
            .title = "Transform",
            .type = Type::choice,
            .initial = to_value("c2c"),
            .help = "c2c takes complex or real images. r2c takes real ones, and keeps N/2 + 1 "
                    "bins of the last listed axis. c2r is its inverse.",
            .choices = {"c2c", "r2c", "c2r"},
            .choice_titles = {"complex", "real to complex", "complex to real"}},
           {.key = "inverse",
            .title = "Inverse",
            .type = Type::flag,
            .initial = to_value(0.0),
            .help = "Sums with exp(+2πi jk/N) in place of exp(-2πi jk/N).",
            .used_when = {{"kind", {"c2c", "r2c"}}}},
           {.key = "length",
            .title = "Length",
            .type = Type::integer,
            .help = "The samples that m bins become: 2m - 2 (auto) or 2m - 1.",
            .range = {1, 1 << 30},
            .usual = Range{2, 4096},
            .slider = Slider::logarithmic,
            .unit = "samples",
            .used_when = {{"kind", {"c2r"}}},
            .rare = true},
           {.key = "shift",
            .title = "Centre bin 0",
            .type = Type::flag,
            .initial = to_value(0.0),
            .help = "Has bin 0 in the middle of a forward result, or of an inverse's input. "
                    "The halved axis is never shifted."},
           {.key = "window",
            .title = "Taper",
            .type = Type::choice,
            .initial = to_value("none"),
            .help = "Multiplies the input along each axis, to lower the sidelobes. It is "
                    "periodic and not normalised, as scipy.signal.get_window makes it.",
            .choices = {"none", "hann", "blackman-harris"}},
           {.key = "norm",
            .title = "Scaling",
            .type = Type::choice,
            .initial = to_value("backward"),
            .help = "Which direction is divided by N; ortho divides both by its square root.",
            .choices = {"backward", "ortho", "forward"},
            .rare = true},
           {.key = "scale_integers",
            .title = "Scale integers",
            .type = Type::flag,
            .initial = to_value(0.0),
            .help = "Divides stored integers by 2^(bits - 1), or by 2^bits if unsigned.",
            .rare = true},
           {.key = "axis_labels",
            .title = "New axis names",
            .type = Type::label,
            .arity = Arity::list,
            .help = "New labels for the transformed axes, in their order. With none they keep "
                    "theirs.",
            .rare = true}},
      .apply = apply_fft,
      .takes_ffts = [](const Stage& /*stage*/) { return true; },
      .takes_cubes = true};
  return type;
}

}  // namespace rfiscope::stages
