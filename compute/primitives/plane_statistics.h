// The jobs that compute sums, histograms and fingerprints. The first two skip invalid samples.

#pragma once

#include "primitives/grid.h"
#include "primitives/lanes.h"
#include "primitives/source.h"

namespace rfiscope {

struct Sums {
  double total = 0;
  double squares = 0;
  std::int64_t count = 0;
  float least = FLT_MAX;
  float greatest = -FLT_MAX;

  RFISCOPE_SHARED void add(float value) { merge({value, 1.0 * value * value, 1, value, value}); }

  RFISCOPE_SHARED void merge(const Sums& other) {
    total += other.total;
    squares += other.squares;
    count += other.count;
    least = lanes::min(least, other.least);
    greatest = lanes::max(greatest, other.greatest);
  }

  /// Returns NaN if there are no samples.
  double mean() const { return total / static_cast<double>(count); }
};

struct SumsByLabel {
  Sums clean;
  Sums labelled;
};

/// Sums each block of a rectangle.
struct SumJob {
  static constexpr int kCost = 512;

  Grid grid;  ///< One point per block.
  Planes source;
  int plane = 0;
  const MaskBits* labels = nullptr;
  Span rows;
  Span cols;
  Shape block;
  float above = -INFINITY;  ///< Only greater values count.
  SumsByLabel* sums = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    sums[grid.at(image, p)] = share_of(image, p, {}, {1, 1});
  }

  /// Sums the samples of block `p` from `start` on, `step` apart.
  RFISCOPE_SHARED SumsByLabel share_of(int image, Point p, Point start, Shape step) const {
    const Span down = Span{rows.first + p.row * block.rows, block.rows}.within(rows);
    const Span across = Span{cols.first + p.col * block.cols, block.cols}.within(cols);
    const float* values = source.plane(image, plane);
    const MaskBits* masks = source.masks_of(image);
    const MaskBits* own_labels = labels + image * source.layout.samples();
    Sums clean;
    Sums labelled;
    for (int row = down.first + start.row; row < down.end(); row += step.rows) {
      const std::int64_t first = source.layout.shape.offset({row, across.first});
      for (std::int64_t at = first + start.col; at < first + across.count; at += step.cols) {
        const float value = values[at];
        const bool is_labelled = (own_labels[at] & kLabelled) != 0;
        if ((masks[at] >= kInvalid) | (value <= above)) continue;
        is_labelled ? labelled.add(value) : clean.add(value);
      }
    }
    return {clean, labelled};
  }
};

/// Adds to `counts`, which has kBins for the clean samples and then kBins for the labelled ones.
struct HistogramJob {
  static constexpr int kInnerBins = 4096;
  static constexpr int kBins = kInnerBins + 2;  ///< Adds an underflow and an overflow bin.

  Planes source;
  int plane = 0;
  float low = 0;
  float bins_per_unit = 1;
  unsigned long long* counts = nullptr;

  RFISCOPE_SHARED int bin_of(float value, MaskBits mask_bits) const {
    const float place = lanes::product(value - low, bins_per_unit);
    const int bin = place > 0 ? 1 + static_cast<int>(lanes::min(place, 1.F * kInnerBins)) : 0;
    return bin + (mask_bits & kLabelled) * kBins;
  }
};

/// A checksum of a run of samples, which changes when their values or their order do.
struct Fingerprint {
  float weighted = 0;
  float magnitude = 0;
  std::uint32_t masks = 0;
};

struct FingerprintJob {
  static constexpr int kCost = 256;  ///< Also the length of a run.

  Grid grid;  ///< One row, with a point per run.
  Planes source;
  Fingerprint* prints = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t first = std::int64_t{p.col} * kCost;
    Fingerprint print;
    for (std::int64_t at = first; at < first + kCost && at < source.layout.floats(); ++at) {
      const std::uint32_t hash = static_cast<std::uint32_t>(at + 1) * 0x9E3779B1U;
      const float value = source.plane(image)[at] / kCost;
      print.weighted += value * (static_cast<float>(hash >> 8U) * 0x1p-23F - 1);
      print.magnitude += lanes::abs(value);
      if (at < source.layout.samples()) print.masks = 31 * print.masks + source.masks_of(image)[at];
    }
    prints[grid.at(image, p)] = print;
  }
};

}  // namespace rfiscope
