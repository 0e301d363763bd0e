#include "stages/stages.h"

namespace rfiscope::stages {
namespace {

void apply(const Stage& /*stage*/, Flow& flow) {
  require_amplitudes(flow);
  flow.map_amplitude({.kind = AmplitudeOp::Kind::drop_phase});
}

}  // namespace

const Declaration& amplitude() {
  static const Declaration declaration{
      .name = "amplitude",
      .help = "Replaces each sample by its amplitude, making the image real.",
      .apply = apply};
  return declaration;
}

}  // namespace rfiscope::stages
