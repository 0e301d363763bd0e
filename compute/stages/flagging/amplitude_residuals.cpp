#include "stages/flagging/amplitude_residuals.h"

#include <algorithm>
#include <numeric>

#include "primitives/elastic.h"
#include "stages/flagging/line_statistics.h"

namespace rfiscope::stages {
namespace {

// A change in level that lasts over half this many times counts as gain, not as a burst.
constexpr int kGainWidth = 65;
// The least noise that is assumed, since even noiseless data have rounding errors.
constexpr float kLeastNoise = 1e-5F;

std::vector<float> gaussian(double sigma, int radius) {
  std::vector<float> weights;
  for (int i = -radius; i <= radius; ++i)
    weights.push_back(static_cast<float>(std::exp(-0.5 * i * i / (sigma * sigma))));
  const float total = std::accumulate(weights.begin(), weights.end(), 0.F);
  for (float& weight : weights) weight /= total;
  return weights;
}

}  // namespace

AmplitudeResiduals::AmplitudeResiduals(Backend& backend, const Batch& amplitudes, Span scan,
                                       bool integers, const BackgroundSettings& settings)
    : backend_(backend),
      settings_(settings),
      grid_{amplitudes.count, {amplitudes.layout.shape.rows, scan.count}},
      flat_(backend.allocate<float>(grid_.samples())) {
  backend.run(CutJob{grid_, Planes(amplitudes), scan.first, !integers, flat_.get()});
  std::vector<float> gains =
      running_levels(interquartile_means(backend, {.lines = {grid_, false}, .values = flat_.get()}),
                     scan.count, kGainWidth);
  for (float& gain : gains) gain = gain > FLT_MIN ? 1 / gain : 1;
  const Buffer<float> gain_table = backend.upload(gains);
  const Buffer<float> bandpass = backend.upload(running_medians(
      interquartile_means(backend,
                          {.lines = {grid_}, .values = flat_.get(), .gains = gain_table.get()}),
      grid_.shape.rows, width()));
  backend.run(FlattenJob{grid_, flat_.get(), gain_table.get(), bandpass.get()});
}

/// Raises the noise of channels where the background is off by the same amount at every time, as
/// under a bright sky. Averaging does not shrink that error, so long windows would take it for RFI.
void AmplitudeResiduals::widen_for_steady_errors(std::vector<float>& noise,
                                                 const Buffer<float>& residuals,
                                                 const MaskBits* mask) {
  constexpr float kWeight = 9;
  std::vector<float> offsets =
      interquartile_means(backend_, {.lines = {grid_}, .values = residuals.get(), .mask = mask});
  for (float& offset : offsets) offset = std::abs(offset);
  offsets = running_medians(offsets, grid_.shape.rows, width());
  // Twice the variance that chance gives a mean.
  const float chance =
      2.F / static_cast<float>(std::min(grid_.shape.cols, InterquartileMeanJob::kMostValues));
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const float share = offsets[i] / noise[i];
    if (share * share > chance)
      noise[i] *= std::sqrt(1 + kWeight * (std::min(1.F, share * share) - std::min(1.F, chance)));
  }
}

Buffer<Level> AmplitudeResiduals::levels_of(const Buffer<float>& residuals, const MaskBits* mask) {
  std::vector<float> scales = running_medians(
      interquartile_means(
          backend_,
          {.lines = {grid_}, .values = residuals.get(), .mask = mask, .magnitudes = true}),
      grid_.shape.rows, width());
  widen_for_steady_errors(scales, residuals, mask);
  // Channels deep inside a wholly masked band borrow the noise of a channel outside it.
  for (auto first = scales.begin(); first != scales.end(); first += grid_.shape.rows) {
    const auto fill = [](const auto& begin, const auto& end) {
      std::inclusive_scan(begin, end, begin,
                          [](float last, float next) { return std::isnan(next) ? last : next; });
    };
    fill(first, first + grid_.shape.rows);
    fill(std::reverse_iterator(first + grid_.shape.rows), std::reverse_iterator(first));
  }
  for (float& scale : scales)
    scale = kLevelsPerSigma / std::max(kLeastNoise, scale / kMiddleMeanPerSigma);
  const Buffer<float> table = backend_.upload(scales);
  Buffer<Level> levels = backend_.allocate<Level>(grid_.samples());
  backend_.run(LevelJob{grid_, residuals.get(), table.get(), levels.get()});
  return levels;
}

Buffer<float> AmplitudeResiduals::smoothed(Buffer<float> bins, const Grid& grid) {
  Buffer<float> spare = backend_.allocate<float>(grid.samples());
  for (const bool along_time : {true, false}) {
    const Lines lines{grid, along_time};
    const double sigma = along_time ? settings_.smoothing[1] / kBinTimes : settings_.smoothing[0];
    const int radius = std::min(static_cast<int>(std::lround(4 * sigma)), lines.length() - 1);
    const Buffer<float> weights = backend_.upload(gaussian(sigma, radius));
    backend_.run(SmoothJob{bins.get(), 1, grid.samples() / lines.length() / lines.step(),
                           lines.length(), lines.step(), weights.get(), radius, spare.get()});
    std::swap(bins, spare);
  }
  return bins;
}

Buffer<Level> AmplitudeResiduals::levels(const MaskBits* mask) {
  const Grid bins{grid_.images, {grid_.shape.rows, divide_up(grid_.shape.cols, kBinTimes)}};
  Buffer<float> sums = backend_.allocate<float>(2 * bins.samples());
  backend_.run(BinJob{bins, grid_, flat_.get(), mask, sums.get(), sums.get() + bins.samples()});
  sums = smoothed(sums, {2 * bins.images, bins.shape});
  const Buffer<float> residuals = backend_.allocate<float>(grid_.samples());
  backend_.run(ResidualJob{bins, grid_, flat_.get(), sums.get(), sums.get() + bins.samples(),
                           residuals.get()});
  return levels_of(residuals, mask);
}

void for_each_scan(PipelineBatch& batch, const BackgroundSettings& settings,
                   const std::function<void(AmplitudeResiduals&, std::int64_t)>& visit) {
  const Shape shape = batch.shape();
  const std::int64_t bytes = AmplitudeResiduals::kBytesPerSample * shape.samples();
  batch.pixels.resolve();
  batch.pixels.add_scratch_bytes(bytes);
  if (batch.is_dry_run()) return;
  std::vector<int> ends = batch.state.info.scan_starts;
  ends.push_back(shape.cols);
  const auto most = static_cast<int>(
      std::clamp<std::int64_t>(batch.backend().batch_bytes() / bytes, 1, batch.count()));
  for (int image = 0; image < batch.count(); image += most) {
    PipelineBatch part = batch.slice(image, std::min(most, batch.count() - image));
    part.pixels.map_amplitude({.kind = AmplitudeOp::Kind::drop_phase});
    for (int first = 0; const int end : ends) {
      AmplitudeResiduals residuals(batch.backend(), part.pixels.resolve(), {first, end - first},
                                   batch.integers().bits > 0, settings);
      visit(residuals, image * shape.samples() + std::exchange(first, end));
    }
  }
}

}  // namespace rfiscope::stages
