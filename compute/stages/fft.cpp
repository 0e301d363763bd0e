#include <algorithm>
#include <bit>
#include <numbers>

#include "core/text.h"
#include "stages/axes.h"

namespace rfiscope::stages {
namespace {

enum class Norm : std::uint8_t { backward, ortho, forward };
enum class Taper : std::uint8_t { none, hann, blackman_harris };
using Domain = AxisMeaning::Domain;

/// Periodic, as suits spectra. Empty for none.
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

void transform_axis(const Stage& stage, Flow& flow, int axis, FourierKind kind, bool inverse,
                    double gain) {
  const Layout before = flow.layout();
  Triple extents = before.extents();
  const int length = kind == FourierKind::c2r ? full_length(stage, extents[axis]) : extents[axis];
  const int roll = stage.flag("shift") && kind == FourierKind::c2c ? length / 2 : 0;
  const Buffer<float> taper =
      flow.backend().upload(taper_of(stage.choice<Taper>("window"), extents[axis]));
  const float headroom = 0.25F / static_cast<float>(std::bit_ceil<unsigned>(length));
  gain *= gain_of(stage.choice<Norm>("norm"), inverse, length);
  FourierJob job{.left_out = static_cast<Mark>(kInvalid | (flow.take_blanking() ? kLabelled : 0)),
                 .kind = kind,
                 .inverse = inverse,
                 .length = length,
                 .lines = before.samples() / extents[axis] * flow.count(),
                 .input_roll = inverse ? roll : 0,
                 .output_roll = inverse ? 0 : roll,
                 .taper = taper.get(),
                 .headroom = headroom,
                 .scale = static_cast<float>(gain) / headroom};
  for (int inner = axis + 1; inner < 3; ++inner) job.stride *= extents[inner];

  extents[axis] = job.outputs();
  checked_shape(1.0 * extents[kSliceAxis] * extents[kRowAxis], extents[kColAxis]);
  Layout after = before.resized(extents);
  after.complex = kind != FourierKind::c2r;
  flow.transform(after, job);

  Triple largest{1, flow.largest().rows, flow.largest().cols};
  if (kind == FourierKind::r2c) largest[axis] = largest[axis] / 2 + 1;
  if (kind == FourierKind::c2r) largest[axis] = std::max(length, 2 * (largest[axis] - 1));
  flow.remeasure(before, {largest[kRowAxis], largest[kColAxis]},
                 [&](int /*image*/, Rulers& rulers) {
                   const double step = 1 / (length * rulers[axis].step);
                   rulers[axis] = {-job.output_roll * step, step};
                 });
}

/// Before the transform. These all do as they are told, which is seldom what is meant.
void warn_of_mismatch(const Stage& stage, Flow& flow, int axis, FourierKind kind, bool inverse) {
  AxisMeaning& meaning = flow.history().axes[axis];
  const bool shifts = stage.flag("shift") && kind == FourierKind::c2c;
  const bool of_spectrum = meaning.domain == Domain::reciprocal;
  if (inverse && of_spectrum && shifts != meaning.shifted)
    flow.warn("shift differs from that of the transform which it undoes; set them alike.");
  if (inverse && of_spectrum && !shifts && stage.choice<Taper>("window") != Taper::none)
    flow.warn("the window falls to 0 at bin 0; use shift in both transforms.");
  if (inverse && meaning.domain == Domain::stored && flow.history().traits.has_units)
    flow.warn(
        "an inverse transform of stored data turns the sign of delay and fringe rate; use a "
        "forward one.");
  if (kind == FourierKind::c2r && meaning.halved_from % 2 == 1 && stage["length"].numbers.empty())
    flow.warn(
        fmt::format("the spectrum is of an odd length; set length to {}.", meaning.halved_from));
  meaning.shifted = shifts && !inverse;
  meaning.halved_from = kind == FourierKind::r2c ? flow.layout().extents()[axis] : 0;
}

void follow_meaning(Flow& flow, int axis) {
  AxisMeaning& meaning = flow.history().axes[axis];
  if (meaning.may_be_mixed) {
    flow.warn(
        fmt::format("a rotation mixes the {} axis with another, so the result has no units; move "
                    "it before deform.",
                    meaning.label));
  } else if (meaning.domain == Domain::stored && flow.history().traits.uneven[axis]) {
    flow.warn(fmt::format(
        "the {} axis is unevenly spaced, but the transform takes it for even, which smears the "
        "peaks; select a part without gaps.",
        meaning.label));
  }
  meaning.domain = meaning.domain == Domain::reciprocal ? Domain::offset : Domain::reciprocal;
}

void relabel_axes(const Stage& stage, Flow& flow, const std::vector<int>& axes) {
  const std::vector<std::string>& labels = stage["axis_labels"].words;
  if (labels.empty()) return;
  if (labels.size() != axes.size()) {
    throw Error("axis_labels has {} for {} in axes; give one for each, or none.",
                count_of(std::ssize(labels), "label"), axes.size());
  }
  AxisMeanings& meanings = flow.history().axes;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    meanings[axes[i]].label = labels[i];
    meanings[axes[i]].renamed = true;
  }
  for (const std::string& label : labels) {
    if (std::ranges::count(std::span(meanings).subspan(flow.layout().first_axis()), label,
                           &AxisMeaning::label) > 1) {
      throw Error("axis_labels has '{}', which another axis has already; choose another.", label);
    }
  }
}

double integer_gain(const Stage& stage, Flow& flow) {
  const Integers integers = std::exchange(flow.history().traits.integers, {});
  if (!stage.flag("scale_integers")) return 1;
  if (integers.bits > 0) return 1 / integers.full_scale();
  flow.warn("scale_integers does nothing, since the data are not integers, or were scaled before.");
  return 1;
}

void apply(const Stage& stage, Flow& flow) {
  require_amplitudes(flow);
  require_unturned(flow, "it");
  const auto kind = stage.choice<FourierKind>("kind");
  const bool inverse = kind == FourierKind::c2r || stage.flag("inverse");
  if (kind == FourierKind::r2c && flow.layout().complex) {
    throw Error("r2c needs real images; put amplitude before it, or use c2c.");
  }
  if (kind == FourierKind::r2c && inverse)
    throw Error("r2c only goes forward; its inverse is c2r.");
  if (kind == FourierKind::c2r && stage.choice<Taper>("window") != Taper::none) {
    throw Error("a window does not fit the half spectrum that c2r takes; set it to none.");
  }

  const std::vector<int> axes = axes_of(stage, "axes", flow);
  // The last listed axis is the one that is halved, so real input goes there first.
  std::vector<int> order = axes;
  if (kind == FourierKind::r2c) std::ranges::reverse(order);
  double gain = integer_gain(stage, flow);
  for (const int axis : order) {
    const FourierKind own = axis == axes.back() ? kind : FourierKind::c2c;
    warn_of_mismatch(stage, flow, axis, own, inverse);
    transform_axis(stage, flow, axis, own, inverse, std::exchange(gain, 1));
    follow_meaning(flow, axis);
  }
  relabel_axes(stage, flow, axes);
  flow.history().unlabelled_by = "fft";
}

}  // namespace

const Declaration& fft() {
  static const Declaration declaration{
      .name = "fft",
      .help =
          "Takes the Fourier transform, at any length and without padding. Frequency becomes "
          "delay, and time fringe rate. Invalid samples count as 0, a line that has no others "
          "stays invalid, and labels are cleared.",
      .parameters =
          {{.key = "axes",
            .type = Type::axis,
            .arity = Arity::list,
            .initial = of("time"),
            .help = "The axes to transform along."},
           {.key = "kind",
            .type = Type::choice,
            .initial = of("c2c"),
            .help = "c2c takes complex or real images. r2c takes real ones, and keeps N/2 + 1 "
                    "bins of the last listed axis. c2r is its inverse.",
            .choices = {"c2c", "r2c", "c2r"}},
           {.key = "inverse",
            .type = Type::flag,
            .initial = of(0.0),
            .help = "Sums with exp(+2πi jk/N) in place of exp(-2πi jk/N).",
            .used_when = {{"kind", {"c2c", "r2c"}}}},
           {.key = "length",
            .type = Type::integer,
            .help = "The samples that m bins become: 2m - 2 (auto) or 2m - 1.",
            .range = {1, 1 << 30},
            .usual = Range{2, 4096},
            .slider = Slider::logarithmic,
            .unit = "samples",
            .used_when = {{"kind", {"c2r"}}}},
           {.key = "shift",
            .type = Type::flag,
            .initial = of(0.0),
            .help = "Has bin 0 in the middle of a forward result, or of an inverse's input. "
                    "The halved axis is never shifted."},
           {.key = "window",
            .type = Type::choice,
            .initial = of("none"),
            .help = "Multiplies the input along each axis, to lower the sidelobes. It is "
                    "periodic and not normalised, as scipy.signal.get_window makes it.",
            .choices = {"none", "hann", "blackman-harris"}},
           {.key = "norm",
            .type = Type::choice,
            .initial = of("backward"),
            .help = "Which direction is divided by N; ortho divides both by its square root.",
            .choices = {"backward", "ortho", "forward"}},
           {.key = "scale_integers",
            .type = Type::flag,
            .initial = of(0.0),
            .help = "Divides stored integers by 2^(bits - 1), or by 2^bits if unsigned."},
           {.key = "axis_labels",
            .type = Type::label,
            .arity = Arity::list,
            .help = "New labels for the transformed axes, in their order. With none they keep "
                    "theirs."}},
      .apply = apply,
      .takes_cubes = true};
  return declaration;
}

}  // namespace rfiscope::stages
