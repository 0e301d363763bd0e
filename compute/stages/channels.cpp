#include <algorithm>

#include "stages/whole_quantiles.h"

namespace rfiscope::stages {
namespace {

using Scale = ChannelRecipe::Scale;

// No gradient of float32 data reaches this, and dividing by a power of two loses nothing.
constexpr float kAboveAnyGradient = 128;

ChannelRecipe recipe_of(const Stage& stage) {
  ChannelRecipe recipe{.feature_count = static_cast<int>(stage["features"].words.size()),
                       .floor = static_cast<float>(stage.number("floor")),
                       .log_min = static_cast<float>(stage.number("log_min")),
                       .log_max = static_cast<float>(stage.number("log_max")),
                       .gradient_max = static_cast<float>(stage.number("gradient_max"))};
  for (int i = 0; i < recipe.feature_count; ++i) {
    const auto feature = recipe.features.at(i) = stage.choice<Feature>("features", i);
    // A scale that no channel uses must not cost a pass over the data.
    if (feature == Feature::log_amplitude) recipe.log_scale = stage.choice<Scale>("log_scale");
    if (feature == Feature::gradient) recipe.gradient_scale = stage.choice<Scale>("gradient_scale");
  }
  return recipe;
}

void require_order(const Stage& stage, const char* low, const char* high) {
  if (stage.number(low) >= stage.number(high)) {
    throw Error("{} ({}) must be less than {} ({}).", low, stage.number(low), high,
                stage.number(high));
  }
}

void apply_channels(const Stage& stage, PipelineBatch& batch) {
  if (!batch.state.features.empty()) {
    throw Error("the images are channels already; remove one of the two channels stages.");
  }
  if (stage.word("log_scale") == "fixed") require_order(stage, "log_min", "log_max");
  ChannelRecipe recipe = recipe_of(stage);

  // The kernel would find only a tile's own extremes, so the waterfall's come as percentiles.
  const auto is_ranked = [&](Scale scale) {
    return scale == Scale::percentile || (scale == Scale::minmax && batch.needs_measures());
  };
  const auto share = [&](Scale scale, const char* percentile, double extreme) {
    return Quantile{scale == Scale::percentile ? stage.number(percentile) / 100 : extreme};
  };
  ChannelLimits limits;
  if (recipe.log_scale == Scale::percentile)
    require_order(stage, "log_low_percentile", "log_high_percentile");
  if (is_ranked(recipe.log_scale)) {
    limits.amplitude_lows = whole_quantile(batch, share(recipe.log_scale, "log_low_percentile", 0));
    limits.amplitude_highs =
        whole_quantile(batch, share(recipe.log_scale, "log_high_percentile", 1));
    recipe.log_scale = Scale::percentile;
  }
  if (is_ranked(recipe.gradient_scale)) {
    recipe.gradient_max = kAboveAnyGradient;
    const auto gradients_of = [&](const PipelineBatch& images) {
      LazyBatch gradients = images.pixels;
      gradients.make_channels({.feature_count = 1,
                               .features = {Feature::gradient},
                               .floor = recipe.floor,
                               .gradient_max = recipe.gradient_max});
      return gradients;
    };
    limits.gradient_highs =
        whole_quantile(batch, share(recipe.gradient_scale, "gradient_percentile", 1), gradients_of);
    recipe.gradient_scale = Scale::percentile;
  }
  batch.make_channels(recipe, limits);

  if (batch.state.logarithmic && std::ranges::any_of(batch.state.features, is_logarithmic)) {
    batch.warnings.emplace_back(
        "it takes the logarithm of the log10 stretch, so amplitudes a and 1/a look alike.");
  }
}

/// The gradient looks at the row and the column before.
Reach reach_of_channels(const Stage& /*stage*/, const PipelineBatch& /*batch*/) {
  return {.rows = {.margin = 1}, .cols = {.margin = 1}};
}

}  // namespace

const StageType& channels() {
  static const StageType type{
      .name = "channels",
      .title = "Image channels",
      .help =
          "Makes the planes that the network sees, from L = log10(amplitude + 1e-10) and the "
          "phase. The defaults are SAM-RFI's. Invalid samples come out as 0.",
      .reach = reach_of_channels,
      .parameters =
          {{.key = "features",
            .title = "What the network sees",
            .type = Type::choice,
            .arity = Arity::list,
            .initial = {.words = {"gradient", "log_amplitude", "phase"}},
            .help = "The planes, in order. gradient is the length of L's differences from the row "
                    "and the column before. It, log_amplitude and phase run from 0 to 1; "
                    "amplitude, real and imag are not scaled.",
            .choices = {"gradient", "log_amplitude", "phase", "amplitude", "real", "imag", "zero"}},
           {.key = "floor",
            .title = "Amplitude floor",
            .initial = to_value(0.0),
            .help = "Amplitudes below this are raised to it in L, or zeros dominate the gradient.",
            .range = {0, 1e30},
            .usual = Range{0, 2},
            .rare = true},
           {.key = "log_scale",
            .title = "Amplitude limits",
            .type = Type::choice,
            .initial = to_value("fixed"),
            .help = "What log_amplitude maps to 0 and 1: fixed values of L, or each image's "
                    "extremes or percentiles. Values beyond them are clipped.",
            .choices = {"fixed", "minmax", "percentile"},
            .choice_titles = {"fixed", "from each image", "percentiles"}},
           {.key = "log_min",
            .title = "Lowest log₁₀ amplitude",
            .initial = to_value(-3.0),
            .help = "The L that maps to 0.",
            .range = {-40, 40},
            .usual = Range{-6, 6},
            .used_when = {{"log_scale", {"fixed"}}}},
           {.key = "log_max",
            .title = "Highest log₁₀ amplitude",
            .initial = to_value(4.0),
            .help = "The L that maps to 1.",
            .range = {-40, 40},
            .usual = Range{-2, 10},
            .used_when = {{"log_scale", {"fixed"}}}},
           {.key = "log_low_percentile",
            .title = "Low percentile",
            .initial = to_value(1.0),
            .help = "The percentile of L that maps to 0.",
            .range = {0, 100},
            .usual = Range{0, 50},
            .unit = "%",
            .used_when = {{"log_scale", {"percentile"}}}},
           {.key = "log_high_percentile",
            .title = "High percentile",
            .initial = to_value(99.0),
            .help = "The percentile of L that maps to 1.",
            .range = {0, 100},
            .usual = Range{50, 100},
            .unit = "%",
            .used_when = {{"log_scale", {"percentile"}}}},
           {.key = "gradient_scale",
            .title = "Gradient limit",
            .type = Type::choice,
            .initial = to_value("minmax"),
            .help = "What gradient maps to 1: a fixed value, or each image's maximum or "
                    "percentile. 0 maps to 0, and a flat image is 0.",
            .choices = {"fixed", "minmax", "percentile"},
            .choice_titles = {"fixed", "from each image", "percentile"}},
           {.key = "gradient_max",
            .title = "Highest gradient",
            .initial = to_value(1.0),
            .help = "The gradient that maps to 1.",
            .range = {1e-6, 100},
            .usual = Range{0.01, 10},
            .slider = Slider::logarithmic,
            .unit = "decades",
            .used_when = {{"gradient_scale", {"fixed"}}}},
           {.key = "gradient_percentile",
            .title = "Gradient percentile",
            .initial = to_value(99.0),
            .help = "The percentile of the gradient that maps to 1.",
            .range = {0, 100},
            .usual = Range{50, 100},
            .unit = "%",
            .used_when = {{"gradient_scale", {"percentile"}}}}},
      .apply = apply_channels,
      .topic = Topic::images};
  return type;
}

}  // namespace rfiscope::stages
