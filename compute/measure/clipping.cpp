#include "measure/clipping.h"

#include <algorithm>

#include "core/text.h"
#include "stages/stages.h"

namespace rfiscope {
namespace {

// They hold all that single precision can, and scaling by powers of two loses nothing.
constexpr float kLowestLog = -16;
constexpr float kWidestSpan = 64;

/// To three digits of `width`, so that the pipeline's file stays readable.
double tidy(double number, double width) {
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(width))), 0, 12);
  return parse_number(fmt::format("{:.{}f}", number, decimals)).value_or(number) + 0.0;
}

void set_within_range(Stage& stage, const char* key, double number) {
  const Range allowed =
      std::ranges::find(stage.declaration->parameters, key, &Parameter::key)->range;
  stage[key] = of(std::clamp(number, allowed.low, allowed.high));
}

const char* scale_key(Feature feature) {
  return feature == Feature::gradient ? "gradient_scale" : "log_scale";
}

}  // namespace

std::string name_of(Feature feature) {
  std::string name = stages::channels().parameters.front().choices[static_cast<int>(feature)];
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::optional<Range> full_range(const History& history, int plane) {
  if (plane >= std::ssize(history.features)) return std::nullopt;
  const Feature feature = history.features[plane];
  if (!is_logarithmic(feature) && feature != Feature::phase) return std::nullopt;
  const auto [gain, offset] = history.scalings.planes.at(plane);
  return Range{offset, offset + gain};
}

Histogram histogram_within(Range full) {
  constexpr double kRounding = 1e-5;
  return Histogram({full.at(kRounding), full.at(1 - kRounding)});
}

Range clipped_shares(Feature feature, const Histogram& histogram, double zeros) {
  constexpr auto kAll = Histogram::Of::all;
  // A gradient of 0 is a true one, and a phase wraps.
  return {feature == Feature::log_amplitude ? std::max(0.0, histogram.share(kAll, 0) - zeros) : 0,
          is_logarithmic(feature) ? histogram.share(kAll, Histogram::kBins - 1) : 0};
}

Batch unclipped(Flow amplitudes, Feature feature, double floor) {
  const bool gradient = feature == Feature::gradient;
  amplitudes.make_channels({.feature_count = 1,
                            .features = {feature},
                            .floor = gradient ? static_cast<float>(floor) : 0,
                            .log_min = kLowestLog,
                            .log_max = kLowestLog + kWidestSpan,
                            .gradient_max = kWidestSpan});
  amplitudes.standardize(
      {.active = true, .planes = {Scaling{kWidestSpan, gradient ? 0 : kLowestLog}}});
  return amplitudes.resolve();
}

float least_measurable(Feature feature) {
  return feature == Feature::gradient ? 1e-12F : std::log10(kEpsilon) + 1e-4F;
}

Range limits_of(const Stage& channels, Feature feature, const Histogram& unclipped) {
  const bool gradient = feature == Feature::gradient;
  const std::string& scale = channels.word(scale_key(feature));
  const auto at = [&](const char* percentile, double extreme) {
    return unclipped.quantile(scale == "minmax" ? extreme : channels.number(percentile) / 100);
  };
  if (gradient)
    return {0, scale == "fixed" ? channels.number("gradient_max") : at("gradient_percentile", 1)};
  if (scale == "fixed") return {channels.number("log_min"), channels.number("log_max")};
  return {at("log_low_percentile", 0), at("log_high_percentile", 1)};
}

void fix_log_range(Stage& channels, Range range) {
  const double width = range.width();
  const double before = channels.number("log_min");
  channels["log_scale"] = of("fixed");
  set_within_range(channels, "log_min", tidy(range.low, width));
  set_within_range(channels, "log_max", tidy(range.high, width));
  if (channels.number("floor") == 0 || channels.number("log_min") == before) return;
  const double floor = std::pow(10, channels.number("log_min"));
  const double unit = std::pow(10, std::floor(std::log10(floor)) - 2);
  set_within_range(channels, "floor", tidy(std::floor(floor / unit + 1e-9) * unit, floor));
}

void move_limit(Stage& channels, Feature feature, const Histogram& unclipped, bool upper,
                double to) {
  const bool gradient = feature == Feature::gradient;
  if (channels.word(scale_key(feature)) == "percentile") {
    constexpr double kStep = 0.01;
    double percentile = 100 * unclipped.share_below(to);
    const char* key = upper ? "log_high_percentile" : "log_low_percentile";
    if (!gradient) {
      percentile = upper ? std::max(percentile, channels.number("log_low_percentile") + kStep)
                         : std::min(percentile, channels.number("log_high_percentile") - kStep);
    }
    set_within_range(channels, gradient ? "gradient_percentile" : key, tidy(percentile, 1));
    return;
  }
  const double narrowest = unclipped.range().width() / 200;
  if (gradient) {
    to = std::max(to, narrowest);
    channels["gradient_scale"] = of("fixed");
    set_within_range(channels, "gradient_max", tidy(to, to));
    return;
  }
  const bool was_fixed = channels.word("log_scale") == "fixed";
  const Range before = limits_of(channels, feature, unclipped);
  const Stage unmoved = channels;
  fix_log_range(channels, upper ? Range{before.low, std::max(to, before.low + narrowest)}
                                : Range{std::min(to, before.high - narrowest), before.high});
  // Rounding must not move the other end.
  for (const char* key : upper ? std::vector{"log_min", "floor"} : std::vector{"log_max"}) {
    if (was_fixed) channels[key] = unmoved[key];
  }
}

}  // namespace rfiscope
