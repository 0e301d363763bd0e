// SumThreshold (Offringa et al. 2010), with a noise and a level that follow the bandpass.

#include "stages/flagging/amplitude_residuals.h"
#include "stages/flagging/line_statistics.h"
#include "stages/flagging/methods.h"

namespace rfiscope::stages {
namespace {

constexpr double kFirstLimitSigma = 6;
constexpr double kLimitRatio = 0.75;  // Scales the limit from one window length to the next.
constexpr int kTimeTestWidth = 511;
constexpr int kChannelTestWidth = 63;

/// `target` points to the scan's first sample, within masks of the shape `whole`.
void flag_scan(const Stage& stage, Backend& backend, AmplitudeResiduals& residuals,
               const Grid& whole, MaskBits* target) {
  const Grid grid = residuals.grid();
  const Buffer<MaskBits> mask = backend.allocate<MaskBits>(grid.samples());
  const std::vector<double>& longest = stage["longest"].numbers;
  const auto iterations = static_cast<int>(stage.number("iterations"));
  const double sensitivity = stage.number("sensitivity");
  for (int left = iterations - 1; left >= 0; --left) {
    const Buffer<Level> levels =
        left == iterations - 1 ? residuals.rough_levels() : residuals.levels(mask.get());
    const double caution = std::min(std::ldexp(1.0, left), 4.0) / sensitivity;
    SumThresholdJob job{.grid = grid,
                        .levels = levels.get(),
                        .longest = {static_cast<int>(longest[0]), static_cast<int>(longest[1])},
                        .mask = mask.get()};
    for (double limit = kFirstLimitSigma * kLevelsPerSigma * caution; int& level : job.limits)
      level = static_cast<int>(
          std::min(std::exchange(limit, limit * kLimitRatio), kHighestLevel - 1.0));
    backend.run(job);

    const auto loud = [&](bool rows, int width, double limit) {
      return backend.upload(loud_lines(backend, {{grid, rows}, levels.get(), mask.get()}, width,
                                       limit / sensitivity));
    };
    const Buffer<MaskBits> rows = loud(true, kChannelTestWidth, stage.number("channel_test"));
    const Buffer<MaskBits> cols = loud(false, kTimeTestWidth, stage.number("time_test"));
    backend.run(MaskLinesJob{grid, mask.get(), levels.get(), rows.get(), cols.get(),
                             left > 0 ? grid : whole, left > 0 ? mask.get() : target});
  }
}

}  // namespace

Buffer<MaskBits> find_in_amplitudes(const Stage& stage, PipelineBatch& batch) {
  Backend& backend = batch.backend();
  const Grid whole{batch.count(), batch.shape()};
  const Buffer<MaskBits> found = backend.allocate<MaskBits>(whole.samples());
  const std::vector<double>& smoothing = stage["smoothing"].numbers;
  for_each_scan(batch,
                {stage.flag("flatten"),
                 static_cast<int>(stage.number("bandpass_width")),
                 {smoothing[0], smoothing[1]}},
                [&](AmplitudeResiduals& residuals, std::int64_t start) {
                  flag_scan(stage, backend, residuals, whole, found.get() + start);
                });
  return found;
}

}  // namespace rfiscope::stages
