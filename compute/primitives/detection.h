// The jobs that find RFI in residuals. Levels and masks are laid out as (image, time, channel).

#pragma once

#include "primitives/level.h"
#include "primitives/lines.h"

namespace rfiscope {

/// The power of a complex residual that is RFI by itself. Noise exceeds it 4 times in a million.
inline constexpr float kLonePower = 12.5F;

/// Begins a mask: kInvalid where there is no level, and kLabelled beyond the limits.
struct LoneSamplesJob {
  Grid grid;
  const Level* levels = nullptr;
  Level low = 0;
  Level high = 0;
  MaskBits* mask = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const Level level = levels[grid.at(image, p)];
    const MaskBits lone = (level < low) | (level > high) ? kLabelled : 0;
    mask[grid.at(image, p)] = level == kNoLevel ? kInvalid : lone;
  }
};

/// The log-likelihood ratio of RFI against noise for one sample, as a polynomial of its residual.
struct Evidence {
  float constant = 0;
  float linear = 0;
  float square = 0;
  float most = 0;  ///< A cap, so that a run needs several samples.

  RFISCOPE_SHARED float operator()(float x) const {
    return lanes::min(constant + lanes::product(x, linear + lanes::product(x, square)), most);
  }
};

/// Labels the runs along each line that maximise the sum of their samples' evidence, less `cost`
/// for each end of a run (the two-state Viterbi algorithm). Masked samples count neither way.
///
/// A scan from each end carries the lead of "RFI" over "noise". A sample is RFI if the two leads
/// that reach it, and its own evidence, add up to more than zero. All are in 64ths of a nat.
struct RunsJob {
  static constexpr int kMostCost = INT16_MAX / 6;

  Lines lines;
  const Level* levels = nullptr;
  Evidence evidence;
  std::int16_t cost = 0;
  MaskBits* mask = nullptr;

  RFISCOPE_SHARED std::int16_t evidence_at(std::int64_t at) const {
    const float nats = evidence(static_cast<float>(levels[at]) / kLevelsPerSigma);
    // Anything lower ends a run just as well.
    const int scaled = static_cast<int>(lanes::max(nats * kLevelsPerSigma, -3.F * cost));
    return static_cast<std::int16_t>(scaled & -static_cast<int>(mask[at] == 0));
  }
  /// The lead before a line's first sample. A run that reaches the end of a line costs less.
  RFISCOPE_SHARED std::int16_t first_lead() const {
    return static_cast<std::int16_t>(-cost * 7 / 10);
  }
  /// `Lead` is an int16_t, or a vector of them.
  template <class Lead>
  RFISCOPE_SHARED Lead advance(Lead lead, Lead gained) const {
    const auto most = static_cast<Lead>(Lead{} + cost);
    const auto least = static_cast<Lead>(-most);
    const auto sum = static_cast<Lead>(lead + gained);
    const Lead capped = sum < most ? sum : most;
    return capped > least ? capped : least;
  }
};

/// Labels samples above `beside` that touch a label, and those above `between` that lie between
/// two.
struct HysteresisJob {
  Grid grid;  ///< `whole` without its first and last columns, which are left as they are.
  Grid whole;
  const Level* levels = nullptr;
  const MaskBits* mask = nullptr;
  Level beside = 0;
  Level between = 0;
  MaskBits* grown = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = whole.at(image, p) + 1;
    const MaskBits* own = mask + at;
    const MaskBits* up = own - (p.row > 0 ? whole.shape.cols : 0);
    const MaskBits* down = own + (p.row + 1 < whole.shape.rows ? whole.shape.cols : 0);
    const MaskBits near = up[-1] | up[0] | up[1] | own[-1] | own[1] | down[-1] | down[0] | down[1];
    const MaskBits flanked = (up[0] & down[0]) | (own[-1] & own[1]);
    grown[at] = own[0] | (levels[at] > beside ? near & kLabelled : 0) |
                (levels[at] > between ? flanked & kLabelled : 0);
  }
};

/// Adds the same labels to each image's mask, except where it is kInvalid.
struct AddLabelsJob {
  Grid grid;
  const MaskBits* labels = nullptr;
  MaskBits* mask = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const MaskBits own = mask[grid.at(image, p)];
    const MaskBits added = labels[grid.at(0, p)];
    mask[grid.at(image, p)] = own == 0 ? added & kLabelled : own;
  }
};

/// Turns masks from (time, channel) into the waterfalls' (channel, time).
struct TransposeMasksJob {
  static constexpr bool kCrossesRows = true;

  Grid grid;  ///< The target's.
  const MaskBits* source = nullptr;
  MaskBits* target = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    target[grid.at(image, p)] =
        source[Grid{grid.images, grid.shape.transposed()}.at(image, {p.col, p.row})];
  }
};

/// How many unlabelled samples, or runs of them, were tested, and how many exceeded the limit.
struct TailCounts {
  std::array<std::uint16_t, 2> samples;
  std::array<std::uint16_t, 2> runs;
};

/// Counts the high levels that labels have left in each square: of single samples, and of the sums
/// along the square's rows and columns.
struct TailsJob {
  static constexpr int kSide = 16;
  static constexpr int kCost = kSide * kSide;

  Grid grid;   ///< One point per square.
  Grid whole;  ///< The grid of the levels.
  const Level* levels = nullptr;
  const MaskBits* masks = nullptr;  ///< The waterfalls' own, as (channel, time).
  int sample_limit = 0;
  int run_limit = 0;
  TailCounts* counts = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point square) const {
    std::array<int, 2 * kSide> sums{};
    std::array<int, 2 * kSide> lengths{};
    const Grid waterfalls{whole.images, whole.shape.transposed()};
    TailCounts found{};
    for (int i = 0; i < kCost; ++i) {
      const Point p{square.row * kSide + i / kSide, square.col * kSide + i % kSide};
      if (!whole.shape.contains(p)) continue;
      const int level = levels[whole.at(image, p)];
      if (level == kNoLevel || masks[waterfalls.at(image, {p.col, p.row})] != 0) continue;
      ++found.samples[0];
      found.samples[1] += level > sample_limit ? 1 : 0;
      for (const int run : {i / kSide, kSide + i % kSide}) {
        sums[run] += level;
        ++lengths[run];
      }
    }
    for (int run = 0; run < 2 * kSide; ++run) {
      found.runs[0] += lengths[run] == kSide ? 1 : 0;
      found.runs[1] += lengths[run] == kSide && sums[run] > run_limit ? 1 : 0;
    }
    counts[grid.at(image, square)] = found;
  }
};

/// Labels whole channels of waterfalls, and clears all other masks.
struct LabelChannelsJob {
  Grid grid;
  const MaskBits* channels = nullptr;  ///< One for each row of each image.
  MaskBits* target = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    target[grid.at(image, p)] = channels[grid.row(image, p)];
  }
};

}  // namespace rfiscope
