// The maths and the job that make a network's input channels (gradient, log amplitude, phase...).

#pragma once

#include <array>
#include <cstdint>

#include "primitives/gather.h"
#include "primitives/statistics.h"

namespace rfiscope {

enum class Feature : std::uint8_t { gradient, log_amplitude, phase, amplitude, real, imag, zero };

/// Whether a feature is made from the log amplitude and its range, or from the sample alone.
RFISCOPE_SHARED bool is_logarithmic(Feature feature) {
  return feature == Feature::gradient || feature == Feature::log_amplitude;
}

/// The ranges of an image's valid samples. The least gradient is always 0, at the first of them.
struct Extremes {
  float log_low = FLT_MAX;
  float log_high = -FLT_MAX;
  float gradient_squared = 0;

  RFISCOPE_SHARED void merge(const Extremes& other) {
    log_low = lanes::min(log_low, other.log_low);
    log_high = lanes::max(log_high, other.log_high);
    gradient_squared = lanes::max(gradient_squared, other.gradient_squared);
  }
};

/// How an image's log amplitude and gradient map to the range 0 to 1.
struct UnitScales {
  float log_low = 0;
  float log_gain = 0;
  float gradient_gain = 0;
};

struct ChannelRecipe {
  enum class Scale : std::uint8_t { fixed, minmax, percentile };

  int feature_count = 0;
  std::array<Feature, kMostPlanes> features{};
  float floor = 0;
  Scale log_scale = Scale::fixed;
  float log_min = 0;
  float log_max = 1;
  Scale gradient_scale = Scale::fixed;
  float gradient_max = 1;

  RFISCOPE_SHARED bool needs_extremes() const {
    return log_scale == Scale::minmax || gradient_scale == Scale::minmax;
  }
};

namespace lanes {

/// Returns log10(|z| + epsilon), or NaN for an invalid sample so that gradients ignore it.
template <class V, class Mask>
RFISCOPE_SHARED V log_amplitude(V amplitude, float floor, Mask invalid) {
  return select(invalid, V(NAN), quick_log10(max(amplitude, V(floor)) + V(kEpsilon)));
}

template <class V>
RFISCOPE_SHARED V gradient_squared(V here, V above, V left) {
  const V down = abs_or_zero_if_nan(here - above);
  const V across = abs_or_zero_if_nan(here - left);
  return fma(down, down, across * across);
}

template <class V>
RFISCOPE_SHARED V logarithmic_feature(Feature feature, V here, V above, V left,
                                      const UnitScales& scales, Scaling scaling) {
  const V unit = feature == Feature::gradient
                     ? quick_sqrt(gradient_squared(here, above, left)) * V(scales.gradient_gain)
                     : (here - V(scales.log_low)) * V(scales.log_gain);
  const V value = fma(clamp(unit, 0.F, 1.F), V(scaling.gain), V(scaling.offset));
  return select(isnan(here), V(0.F), value);
}

template <class V, class Mask>
RFISCOPE_SHARED V direct_feature(Feature feature, const Polar<V>& z, Scaling scaling,
                                 Mask invalid) {
  V value(0.F);
  if (feature == Feature::phase) {
    value = phase_in_turns(z) + V(0.5F);
  } else if (feature == Feature::amplitude) {
    value = z.amplitude;
  } else if (feature != Feature::zero) {
    const Cartesian<V> parts = cartesian(z);
    value = feature == Feature::real ? parts.re : parts.im;
  }
  return standardized(value, scaling, invalid);
}

}  // namespace lanes

struct ScalarLogAmplitude {
  RFISCOPE_SHARED float operator()(float amplitude, float floor) const {
    return lanes::log_amplitude(amplitude, floor, false);
  }
};

/// Makes the channels of a source's images, and writes each view of each crop of them.
struct ChannelsJob {
  Source source;
  /// If set, these are the levels of the source's first operation, and the job must find them
  /// first, as this quantile of the images before that operation. There are then no `crops`.
  float* unknown_levels = nullptr;
  Quantile level_quantile;
  ChannelRecipe recipe;
  /// Percentiles of each source image, if the recipe scales by percentile.
  const float* amplitude_lows = nullptr;
  const float* amplitude_highs = nullptr;
  const float* gradient_highs = nullptr;  ///< Multiples of the recipe's `gradient_max`.

  const ImageWindow* crops = nullptr;  ///< Crops in view 0, within bounds; null for whole images.
  int crop_count = 0;
  Shape crop_shape;
  int view_count = 1;
  std::array<int, 4> views{};  ///< Only views 0 to 3.
  Standardization standardization;
  Planes target;
  /// If set, it gets 1 for each valid sample, and the masks keep only the labels.
  std::uint8_t* valid = nullptr;

  QuantileJob level_job() const {
    QuantileJob job{source, level_quantile, unknown_levels};
    job.source.op_count = 0;
    return job;
  }

  RFISCOPE_SHARED ImageWindow crop(int index) const {
    return crops != nullptr ? crops[index] : ImageWindow{index, {}, 0};
  }

  /// `log_of` must round as the samples' logarithm does.
  template <class Log = ScalarLogAmplitude>
  RFISCOPE_SHARED UnitScales scales(int image, const Extremes& extremes, Log log_of = {}) const {
    using Scale = ChannelRecipe::Scale;
    float low = recipe.log_scale == Scale::minmax ? extremes.log_low : recipe.log_min;
    float high = recipe.log_scale == Scale::minmax ? extremes.log_high : recipe.log_max;
    if (recipe.log_scale == Scale::percentile) {
      low = log_of(amplitude_lows[image], recipe.floor);
      high = log_of(amplitude_highs[image], recipe.floor);
      // So small a range would only magnify rounding errors.
      if (high - low < 1e-5F) high = low;
    }
    float steepest = recipe.gradient_max;
    if (recipe.gradient_scale == Scale::minmax)
      steepest = lanes::quick_sqrt(extremes.gradient_squared);
    if (recipe.gradient_scale == Scale::percentile) steepest *= gradient_highs[image];
    return {low, high > low ? 1 / (high - low) : 0, steepest > 0 ? 1 / steepest : 0};
  }
};

}  // namespace rfiscope
