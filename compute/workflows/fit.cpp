#include "workflows/fit.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/channel_limits.h"
#include "analysis/clipping.h"
#include "core/text.h"
#include "engine/first_pass.h"
#include "observation/group_sampling.h"
#include "observation/waterfall_stream.h"
#include "primitives/sums.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

// The shares that may be clipped. The least is at the top of the log amplitude, where the RFI is.
constexpr double kBelowLog = 0.001;
constexpr double kAboveLog = 0.0002;
constexpr double kAboveGradient = 0.002;

// Up to this share counts as garbage, not RFI, if it lies this many decades above the rest.
constexpr double kGarbageShare = 0.0095;
constexpr double kFarthestRfi = 5;

constexpr std::int64_t kSamplesToFitOn = 1 << 26;

Pipeline first_stages(Pipeline pipeline, int count) {
  pipeline.stages.resize(count);
  return pipeline;
}

double to_digits(double number, int digits) {
  return parse_number(fmt::format("{:.{}g}", number, digits)).value_or(number);
}

bool has_fixed(const Stage& channels, const char* feature, const char* scale) {
  return std::ranges::count(channels["features"].words, feature) > 0 &&
         channels.word(scale) == "fixed";
}

/// Returns the histogram of the non-zero samples that enter a `channels` stage.
Histogram measure(const Pipeline& pipeline, int stage, Feature feature,
                  const PipelineRunner& runner, const Progress& progress) {
  const double floor = pipeline.stages[stage].number("floor");
  Histogram histogram({least_measurable(feature), feature == Feature::gradient ? 12.0 : 39.0});
  runner(
      first_stages(pipeline, stage),
      [&](PipelineBatch& batch) {
        batch.drop_margins();
        histogram.add(batch.backend(), unclipped(batch.pixels, feature, floor), 0);
      },
      progress);
  histogram.forget_first_bin();
  return histogram;
}

void fit_ranges(Pipeline& pipeline, int stage, const PipelineRunner& runner,
                const Progress& progress, std::vector<std::string>& clauses) {
  Stage& channels = pipeline.stages[stage];
  if (has_fixed(channels, "log_amplitude", "log_scale")) {
    const Histogram logs =
        measure(pipeline, stage, Feature::log_amplitude, runner, part_of(progress, 0, 0.5));
    if (logs.total() == 0)
      throw Error("There is nothing to fit to, since no valid sample is other than zero.");
    // Many samples may share the value at an end, as in data of few bits.
    const double plausible = logs.share_below(logs.quantile(1 - kGarbageShare) + kFarthestRfi);
    // The more garbage is clipped at the top, the less is at the bottom, to stay under 1% in all.
    const Range bulk{logs.quantile(std::clamp(kGarbageShare - (1 - plausible), 1e-9, kBelowLog)),
                     logs.quantile(std::min(1 - kAboveLog, plausible - 1e-9))};
    const double margin = logs.bin_width() + bulk.width() / 100;
    fix_log_range(channels, {bulk.low - margin, bulk.high + margin});
    clauses.push_back(
        fmt::format("log range {} to {}", channels.number("log_min"), channels.number("log_max")));
  }
  if (has_fixed(channels, "gradient", "gradient_scale")) {
    const Histogram gradients =
        measure(pipeline, stage, Feature::gradient, runner, part_of(progress, 0.5, 1));
    if (gradients.total() == 0) return;
    const double steepest = gradients.quantile(1 - kAboveGradient) + gradients.bin_width();
    channels["gradient_max"] = to_value(to_digits(1.01 * steepest, 3));
    clauses.push_back(fmt::format("gradient up to {}", channels.number("gradient_max")));
  }
}

void fit_moments(Pipeline& pipeline, const PipelineRunner& runner, const Progress& progress,
                 std::vector<std::string>& clauses) {
  if (!last_enabled(pipeline, "standardize"))
    pipeline.stages.push_back(fresh_stage(stage_type("standardize"), pipeline.stages));
  const int stage = last_enabled(pipeline, "standardize").value();
  std::vector<Sums> planes;
  const auto add = [&](PipelineBatch& batch) {
    if (batch.layout().complex || batch.layout().depth > 0)
      throw Error(
          "Complex images and cubes cannot be fitted; add channels or amplitude to the pipeline.");
    batch.drop_margins();
    planes.resize(batch.layout().planes);
    for (int plane = 0; Sums & sums : planes)
      sums.merge(sum_plane(batch.backend(), batch.pixels.resolve(), plane++));
  };
  runner(first_stages(pipeline, stage), add, progress);
  if (planes.empty() || planes.front().count == 0)
    throw Error("There is nothing to fit to, since the pipeline leaves no valid sample.");

  Value means;
  Value deviations;
  for (const Sums& sums : planes) {
    const double variance =
        sums.squares / static_cast<double>(sums.count) - sums.mean() * sums.mean();
    const double deviation = sums.greatest > sums.least ? std::sqrt(std::max(variance, 0.0)) : 1;
    if (deviation < 1e-18 || deviation > 1e18 || std::abs(sums.mean()) > 1e18)
      throw Error(
          "A channel's values are too large or small to standardize; normalize or stretch them "
          "first.");
    const double decades = std::log10(std::max(1.0, std::abs(sums.mean()) / deviation));
    means.numbers.push_back(to_digits(sums.mean(), 4 + static_cast<int>(decades)));
    deviations.numbers.push_back(to_digits(deviation, 4));
  }
  pipeline.stages[stage]["mean"] = means;
  pipeline.stages[stage]["std"] = deviations;
  clauses.push_back(fmt::format("mean {}; std {}", fmt::join(means.numbers, ", "),
                                fmt::join(deviations.numbers, ", ")));
}

}  // namespace

Fit fit_pipeline(Pipeline pipeline, const PipelineRunner& runner, const std::string& data,
                 const Progress& progress, FitRanges ranges) {
  std::vector<std::string> clauses;
  if (const std::optional<int> stage = last_enabled(pipeline, "channels");
      stage && ranges == FitRanges::renewed)
    fit_ranges(pipeline, *stage, runner, part_of(progress, 0, 0.67), clauses);
  fit_moments(pipeline, runner, part_of(progress, 0.67, 1), clauses);
  return {std::move(pipeline), fmt::format("Fitted to {}: {}.", data, fmt::join(clauses, "; "))};
}

Fit fit_to_observation(Observation& observation, const Pipeline& pipeline, Backend& backend,
                       Memory memory, const Edits& edits, const Progress& progress,
                       FitRanges ranges) {
  const WaterfallSource all{observation, edits,
                            plan_memory(observation, pipeline, backend, memory)};
  const std::vector<WaterfallGroup> sample = sample_groups(all.groups, kSamplesToFitOn);
  FirstPassCache first_passes(observation.input());
  const PipelineRunner runner = runner_for(all.narrowed(sample), backend, kSamplesToFitOn);
  const PipelineRunner on_sample = [&](const Pipeline& stages, const BatchVisitor& visitor,
                                       const Progress& in_run) {
    runner(first_passes.prepare(stages, backend, part_of(in_run, 0, 0)), visitor, in_run);
  };
  std::int64_t waterfalls = 0;
  for (const WaterfallGroup& group : sample) waterfalls += group.images();
  const char* sampled = sample.size() < all.groups.size() ||
                                (all.sizes.in_tiles && samples_of(sample) > kSamplesToFitOn)
                            ? "a sample of "
                            : "";
  return fit_pipeline(pipeline, on_sample, sampled + count_of(waterfalls, "waterfall"), progress,
                      ranges);
}

}  // namespace rfiscope
