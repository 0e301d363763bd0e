// The jobs of SumThreshold on amplitudes. NaN marks a missing sample in their planes of floats. All
// decisions are made in integers, so that sums do not depend on their order.

#pragma once

#include <vector>

#include "primitives/level.h"
#include "primitives/lines.h"

namespace rfiscope {

/// Copies a range of times from real images. Invalid samples, and zeros if asked, become NaN.
struct CutJob {
  Grid grid;
  Planes source;
  int first_col = 0;
  bool skip_zeros = false;
  float* target = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t from = source.layout.shape.offset({p.row, first_col + p.col});
    const float value = source.values[image * source.layout.samples() + from];
    const bool absent = (source.masks_of(image)[from] >= kInvalid) | (skip_zeros & (value == 0));
    target[grid.at(image, p)] = absent ? NAN : value;
  }
};

/// Estimates each line's interquartile mean from up to kMostValues samples spread along it. It is
/// as robust as a median, and unlike a median it suits data quantised to a few bits.
struct InterquartileMeanJob {
  static constexpr int kMostValues = 64;
  static constexpr int kCost = 4 * kMostValues;

  Grid grid;
  Lines lines;
  const float* values = nullptr;
  int parts = 1;
  const MaskBits* mask = nullptr;  ///< If given, samples with any bit set are left out.
  const float* gains = nullptr;    ///< Optional, as (image, position along the line).
  bool magnitudes = false;
  bool differences = false;  ///< Uses |difference| to the next time (or channel, if one time).
  float* results = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point line) const {
    std::array<float, kMostValues> taken;
    int count = 0;
    const std::int64_t length = lines.length();
    for (int i = 0; i < kMostValues && i < length; ++i) {
      // Uneven strides, so that periodic RFI cannot coincide with every sample taken.
      const std::int64_t place =
          length <= kMostValues ? i : (i * length + length * (i * i * 7 % 31) / 31) / kMostValues;
      const float value = value_at(lines.start(image, line.col) + place * lines.step());
      if (value == value)
        taken[count++] = gains != nullptr ? value * gains[image * length + place] : value;
    }
    for (int i = count; i < kMostValues; ++i) taken[i] = NAN;
    const int dropped = (count + 1) / 4;
    float mean = count > 0 ? 0 : NAN;
    std::array<int, kMostValues> ranks{};
    for (int k = 0; k < count; ++k) {
      const float other = taken[k];
      for (int i = 0; i < kMostValues; ++i)
        ranks[i] += (other < taken[i]) | ((other == taken[i]) & (k < i));
    }
    const float weight = 1 / static_cast<float>(count - 2 * dropped);
    for (int i = 0; i < count; ++i)
      mean += lanes::product(ranks[i] >= dropped && ranks[i] < count - dropped ? weight : 0,
                             lanes::saturate(taken[i]));
    results[grid.at(image, line)] = lanes::saturate(mean) * (count > 0 ? 1.F : NAN);
  }

 private:
  RFISCOPE_SHARED float value_at(std::int64_t at) const {
    if (mask != nullptr && mask[at] != 0) return NAN;
    if (!differences) return magnitudes ? lanes::abs(values[at]) : values[at];
    const Shape shape = lines.plane.shape;
    const std::int64_t other = at + 1;
    if (other % (shape.cols > 1 ? shape.cols : shape.rows) == 0 ||
        (mask != nullptr && mask[other] != 0))
      return NAN;
    return hypotf(values[at * parts] - values[other * parts],
                  parts == 2 ? values[at * 2 + 1] - values[other * 2 + 1] : 0.F);
  }
};

/// Corrects each time's gain and subtracts the bandpass, in place.
struct FlattenJob {
  Grid grid;
  float* values = nullptr;
  const float* gains = nullptr;     ///< One per column.
  const float* bandpass = nullptr;  ///< One per row.

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    constexpr float kMost = 1e20F;  // Leaves room for sums.
    float& value = values[grid.at(image, p)];
    const float flat =
        lanes::product(value, gains[grid.col(image, p)]) - bandpass[grid.row(image, p)];
    value = flat > kMost ? kMost : flat;
  }
};

/// A background is fitted to bins of this many times.
inline constexpr int kBinTimes = 3;

/// Adds up each bin's unmasked values, and counts them.
struct BinJob {
  Grid grid;  ///< One point per bin.
  Grid plane;
  const float* values = nullptr;
  const MaskBits* mask = nullptr;
  float* sums = nullptr;
  float* counts = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point bin) const {
    float sum = 0;
    float count = 0;
    for (int col = bin.col * kBinTimes; col < (bin.col + 1) * kBinTimes && col < plane.shape.cols;
         ++col) {
      const std::int64_t at = plane.at(image, {bin.row, col});
      const bool used = (mask[at] == 0) & (values[at] == values[at]);
      sum += used ? values[at] : 0;
      count += used ? 1 : 0;
    }
    sums[grid.at(image, bin)] = sum;
    counts[grid.at(image, bin)] = count;
  }
};

/// Subtracts the background, which is the smoothed sums divided by the smoothed counts.
struct ResidualJob {
  Grid grid;  ///< One point per bin.
  Grid plane;
  const float* values = nullptr;
  const float* sums = nullptr;
  const float* counts = nullptr;
  float* residuals = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point bin) const {
    // The prior makes the background fade to the bandpass deep inside a masked region.
    constexpr float kPrior = 0.01F;
    const float background = sums[grid.at(image, bin)] / (counts[grid.at(image, bin)] + kPrior);
    for (int col = bin.col * kBinTimes; col < (bin.col + 1) * kBinTimes && col < plane.shape.cols;
         ++col) {
      const std::int64_t at = plane.at(image, {bin.row, col});
      residuals[at] = values[at] - background;
    }
  }
};

inline constexpr Level kHighestLevel = 4095;

struct LevelJob {
  Grid grid;
  const float* residuals = nullptr;
  const float* scales = nullptr;  ///< Levels per unit of residual, one per row.
  Level* levels = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const float level = lanes::product(residuals[grid.at(image, p)], scales[grid.row(image, p)]);
    const float bounded = lanes::min(lanes::max(level, -1.F * kHighestLevel), 1.F * kHighestLevel);
    const auto rounded = static_cast<int>(bounded + (kHighestLevel + 0.5F)) - kHighestLevel;
    levels[grid.at(image, p)] = static_cast<Level>(level == level ? rounded : kNoLevel);
  }
};

/// Sweeps windows of 1, 2, 4... samples, each along time and then along frequency, and masks those
/// whose unmasked samples have a mean beyond the limit. A sweep sees only earlier sweeps' masks.
struct SumThresholdJob {
  static constexpr int kLengths = 9;
  static constexpr int kCountBits = 9;
  /// RFI mostly adds power, so a negative mean must be this many times the limit.
  static constexpr int kDipFactor = 2;

  Grid grid;
  const Level* levels = nullptr;
  std::array<int, kLengths> limits{};  ///< Levels below kHighestLevel, one per window length.
  Shape longest;
  MaskBits* mask = nullptr;  ///< Becomes kLabelled or 0; always 0 where there is no level.

  /// Packs a level above a count of 1, so that adding cells sums the levels and counts them too.
  RFISCOPE_SHARED static std::uint32_t cell(int level) {
    return (static_cast<std::uint32_t>(level) << kCountBits) + 1;
  }
  RFISCOPE_SHARED static bool exceeds(std::uint32_t cells, int limit) {
    const int most = limit * static_cast<int>(cells & ((1U << kCountBits) - 1));
    const int sum = static_cast<int>(cells) >> kCountBits;
    return (sum > most) | (sum < -kDipFactor * most);
  }

  struct Sweep {
    bool along_time;
    int length;
    int limit;
  };

  std::vector<Sweep> sweeps() const {
    std::vector<Sweep> all;
    for (int k = 0; k < kLengths; ++k) {
      const int length = 1 << k;
      if (length <= longest.cols && length <= grid.shape.cols)
        all.push_back({true, length, limits[k]});
      if (k > 0 && length <= longest.rows && length <= grid.shape.rows)
        all.push_back({false, length, limits[k]});
    }
    return all;
  }
};

struct LinePower {
  std::int64_t squares = 0;
  std::int64_t count = 0;
};

/// Adds up the squares of each line's unmasked levels.
struct LinePowerJob {
  Lines lines;
  const Level* levels = nullptr;
  const MaskBits* mask = nullptr;
  LinePower* powers = nullptr;

  /// The square is capped, so that a few bright samples do not get a whole line flagged.
  RFISCOPE_SHARED static int square(int level) {
    constexpr int kMost = 12 * kLevelsPerSigma * kLevelsPerSigma;
    return level * level < kMost ? level * level : kMost;
  }
};

/// Adds whole rows and columns to a mask, and puts the result in some columns of the target.
struct MaskLinesJob {
  Grid grid;
  const MaskBits* mask = nullptr;
  const Level* levels = nullptr;
  const MaskBits* rows = nullptr;
  const MaskBits* cols = nullptr;
  Grid whole;
  MaskBits* target = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = grid.at(image, p);
    const MaskBits any = mask[at] | rows[grid.row(image, p)] | cols[grid.col(image, p)];
    target[whole.at(image, p)] = levels[at] != kNoLevel ? any : 0;
  }
};

}  // namespace rfiscope
