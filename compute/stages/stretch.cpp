#include "stages/stages.h"

namespace rfiscope::stages {
namespace {

enum class Function : std::uint8_t { none, sqrt, log10, asinh, power };

void apply(const Stage& stage, Flow& flow) {
  using Kind = AmplitudeOp::Kind;
  const auto function = stage.choice<Function>("function");
  if (function != Function::none) require_amplitudes(flow);
  switch (function) {
    case Function::none:
      break;
    case Function::sqrt:
      flow.map_amplitude({.kind = Kind::sqrt});
      break;
    case Function::log10:
      flow.map_amplitude({.kind = Kind::log10});
      flow.history().logarithmic = true;
      break;
    case Function::asinh:
      flow.map_amplitude({Kind::asinh, static_cast<float>(stage.number("softening"))});
      break;
    case Function::power:
      flow.map_amplitude({Kind::power, static_cast<float>(stage.number("gamma"))});
      break;
  }
}

}  // namespace

const Declaration& stretch() {
  static const Declaration declaration{
      .name = "stretch",
      .help = "Compresses the range of the amplitude a, keeping the phase.",
      .parameters =
          {{.key = "function",
            .type = Type::choice,
            .initial = of("none"),
            .help = "log10 is SAM-RFI's log10(a + 1e-10), whose negative values turn the phase by "
                    "half a turn. asinh is asinh(a / softening), and power is a to the gamma.",
            .choices = {"none", "sqrt", "log10", "asinh", "power"}},
           {.key = "softening",
            .initial = of(1.0),
            .help = "The amplitude at which asinh turns from linear to logarithmic.",
            .range = {1e-30, 1e30},
            .usual = Range{1e-3, 1e3},
            .slider = Slider::logarithmic,
            .used_when = {{"function", {"asinh"}}}},
           {.key = "gamma",
            .initial = of(0.5),
            .help = "The exponent of power.",
            .range = {0.01, 10},
            .usual = Range{0.1, 3},
            .slider = Slider::logarithmic,
            .used_when = {{"function", {"power"}}}}},
      .apply = apply};
  return declaration;
}

}  // namespace rfiscope::stages
