#include "residuals/detection.h"

#include <algorithm>
#include <numbers>

#include "residuals/curves.h"

namespace rfiscope::residuals {
namespace {

// All evidence is in nats.
/// What each end of a run costs.
constexpr float kRunCost = 6.5F;
/// In total power it costs more, which spares the short runs of a pulsar's or a burst's sweep.
constexpr float kRunCostInPower = 7.5F;
/// The most that one sample gives to a run of clear RFI. In a faint run it is half of that.
constexpr float kMostEvidence = 2.5F;
/// The evidence of strong RFI that a sample beside a label needs.
constexpr float kBesideEvidence = 2.5F;

// The RFI that each test looks for: its power over the noise's if complex, and its sigma if real.
constexpr float kStrongExcess = 19;
constexpr float kStrongSigma = 4;
constexpr float kClearExcess = 2.5F;
constexpr float kClearSigma = 2;
constexpr float kFaintExcess = 0.7F;
constexpr float kFaintSigma = 1;
constexpr float kScatterExcess = 2;

/// Less sensitivity makes a run cost more, and bright samples must still be able to pay for it.
float most_evidence(float sensitivity) {
  return kMostEvidence * std::max(1.F, 1 / sensitivity);
}

/// The evidence that RFI multiplies the mean power of complex noise by `factor`.
Evidence louder_by(float factor, float most) {
  return {-std::log(factor), 1 - 1 / factor, 0, most};
}

/// The evidence that RFI shifts real noise by `sigma`.
Evidence shifted_by(float sigma, float most) {
  return {-sigma * sigma / 2, sigma, 0, most};
}

/// The evidence that RFI multiplies the variance of real noise by `factor`.
Evidence scattered_by(float factor, float most) {
  return {-std::log(factor) / 2, 0, (1 - 1 / factor) / 2, most};
}

}  // namespace

Detector::Detector(Backend& backend, const Grid& grid, const Level* levels, Statistic statistic,
                   double sensitivity, MaskBits* mask)
    : backend_(backend),
      grid_(grid),
      levels_(levels),
      statistic_(statistic),
      sensitivity_(static_cast<float>(sensitivity)),
      mask_(mask) {}

void Detector::find_all() const {
  find_lone_samples();
  add_clear_runs();
  add_faint_runs();
  grow();
}

void Detector::find_lone_samples() const {
  const float limit = statistic_ == Statistic::power ? kLonePower / sensitivity_
                                                     : kLoneSigma / std::sqrt(sensitivity_);
  // A dip is a fault of the receiver, and must be twice as deep.
  const float low = statistic_ == Statistic::total_power ? -2 * limit : -INFINITY;
  // The highest level stands for all beyond it, so it must exceed any limit.
  const Level high = std::min<Level>(to_level(limit), INT16_MAX - 1);
  backend_.run(LoneSamplesJob{grid_, levels_, to_level(low), high, mask_});
}

void Detector::add_runs(const Evidence& evidence) const {
  const float nats = statistic_ == Statistic::total_power ? kRunCostInPower : kRunCost;
  const auto cost = static_cast<std::int16_t>(
      std::min<float>(nats / sensitivity_ * kLevelsPerSigma, RunsJob::kMostCost));
  for (const bool along_band : {false, true})
    backend_.run(RunsJob{{grid_, along_band}, levels_, evidence, cost, mask_});
}

void Detector::add_clear_runs() const {
  const float most = most_evidence(sensitivity_);
  add_runs(statistic_ == Statistic::power
               ? louder_by(1 + kClearExcess / sensitivity_, most)
               : shifted_by(kClearSigma / std::sqrt(sensitivity_), most));
}

void Detector::add_faint_runs() const {
  const float most = most_evidence(sensitivity_) / 2;
  add_runs(statistic_ == Statistic::power
               ? louder_by(1 + kFaintExcess / sensitivity_, most)
               : shifted_by(kFaintSigma / std::sqrt(sensitivity_), most));
  if (statistic_ == Statistic::total_power)
    add_runs(scattered_by(1 + kScatterExcess / sensitivity_, most));
}

void Detector::grow() const {
  if (grid_.shape.cols < 3) return;
  const Evidence strong = statistic_ == Statistic::power ? louder_by(1 + kStrongExcess, INFINITY)
                                                         : shifted_by(kStrongSigma, INFINITY);
  const auto level_at = [&](float nats) {
    return to_level((nats - strong.constant) / strong.linear);
  };
  const Grid inner{grid_.images, {grid_.shape.rows, grid_.shape.cols - 2}};
  // Two steps, there and back.
  const Buffer<MaskBits> spare = backend_.allocate<MaskBits>(grid_.samples());
  backend_.copy(spare.get(), mask_, grid_.samples());
  for (const auto& [from, to] : {std::pair(mask_, spare.get()), {spare.get(), mask_}})
    backend_.run(HysteresisJob{inner, grid_, levels_, from,
                               level_at(kBesideEvidence / sensitivity_), level_at(0), to});
}

void remove_steady_emission(std::span<Level> levels, int channels, int channel, Span times,
                            Statistic statistic) {
  constexpr float kMedianDeviation = 0.6745F;
  const auto level = [&](int time) -> Level& {
    return levels[std::int64_t{times.first + time} * channels + channel];
  };
  const Curve values = curve_of(times.count, [&](int time) {
    return level(time) == kNoLevel ? NAN : static_cast<float>(level(time)) / kLevelsPerSigma;
  });
  // A bright line raises the noise as well as the level.
  const bool powers = statistic == Statistic::power;
  const float centre = powers ? 0 : median(values);
  const float spread =
      median(curve_of(times.count, [&](int time) { return std::abs(values[time] - centre); })) /
      (powers ? std::numbers::ln2_v<float> : kMedianDeviation);
  for (int time = 0; time < times.count; ++time) {
    // The highest level stands for any beyond it, and so for a burst, unless the line is near it.
    const bool burst = level(time) == INT16_MAX && to_level(2 * (centre + spread)) < INT16_MAX;
    if (level(time) != kNoLevel && !burst)
      level(time) = to_level((values[time] - centre) / std::max(spread, 1.F));
  }
}

}  // namespace rfiscope::residuals
