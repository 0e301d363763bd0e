#include "residuals/whitening.h"
#include "stages/axes.h"

namespace rfiscope::stages {
namespace {

void apply_whiten(const Stage& /*stage*/, PipelineBatch& batch) {
  require_amplitudes(batch);
  require_unturned(batch, "it");
  if (!batch.state.has_stored_axes())
    throw Error(
        "it fits the sky in frequency and time, which fft has replaced; move it before fft.");
  batch.pixels.replace(residuals::whiten(batch, residuals::Labelled::fitted));
  batch.pixels.add_scratch_bytes(residuals::scratch_bytes(batch.shape()));
  batch.state.info.integers = {};
  batch.weights.reset();
}

}  // namespace

const StageType& whiten() {
  static const StageType type{
      .name = "whiten",
      .title = "Remove the sky",
      .help =
          "Subtracts a fit of the sky, scan by scan, and divides by the noise, so that the mean "
          "power is 1 "
          "without RFI. The result is complex for cross-correlations, and real for "
          "autocorrelations and "
          "filterbanks. Labels do not sway it; to leave labelled samples out, put blank before it.",
      .reach = judges_tile,
      .apply = apply_whiten,
      .reads_weights = [](const Stage& /*stage*/) { return true; },
      .takes_ffts = [](const Stage& /*stage*/) { return true; }};
  return type;
}

}  // namespace rfiscope::stages
