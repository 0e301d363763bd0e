#include "analysis/noise_likeness.h"

#include <fmt/format.h>

#include "primitives/detection.h"

namespace rfiscope {
namespace {

/// What one sample, and the sum of 16, exceed once in 1000.
struct TailLimits {
  float sample;
  float run;
};
constexpr TailLimits kPowerLimits{6.908F, 31.24F};  // Exponential, and gamma of shape 16.
constexpr TailLimits kNormalLimits{3.090F, 12.36F};

}  // namespace

void NoiseLikeness::add(PipelineBatch start, PipelineBatch flagged) {
  // Injected RFI is not in the start. Either way, this is a fit that a flagger has usually just
  // made.
  const bool injected = flagged.state.injected && flagged.state.features.empty();
  PipelineBatch& batch = injected ? flagged : start;
  const auto labelled = injected ? residuals::Labelled::fitted : residuals::Labelled::left_out;
  const MaskBits* masks = flagged.pixels.resolve().masks.get();
  Backend& backend = batch.backend();
  const residuals::ResidualLevels levels = residuals::residual_levels(batch, labelled);
  const Shape shape = levels.grid.shape;
  const Shape squares{divide_up(shape.rows, TailsJob::kSide),
                      divide_up(shape.cols, TailsJob::kSide)};
  const auto table = backend.allocate<TailCounts>(batch.count() * squares.samples());
  for (int image = 0; image < batch.count(); ++image) {
    const TailLimits limits = levels.total_power[image] ? kNormalLimits : kPowerLimits;
    backend.run(TailsJob{{1, squares},
                         {1, shape},
                         levels.of(image).get(),
                         masks + image * shape.samples(),
                         to_level(limits.sample),
                         to_level(limits.run),
                         table.get() + image * squares.samples()});
  }
  for (const auto& [samples, runs] : backend.download(table, batch.count() * squares.samples())) {
    samples_ = {samples_.tested + samples[0], samples_.high + samples[1]};
    runs_ = {runs_.tested + runs[0], runs_.high + runs[1]};
  }
}

std::string NoiseLikeness::in_words() const {
  if (samples_.tested == 0) return "nothing is left unflagged";
  const auto times = [](double ratio) { return fmt::format("{:.{}f}", ratio, ratio < 10 ? 1 : 0); };
  return fmt::format("what is unflagged has {} times the outliers of noise", times(tail())) +
         (runs_.tested > 0 ? fmt::format(", and {} times the streaks", times(run_tail())) : "");
}

}  // namespace rfiscope
