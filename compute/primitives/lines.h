// The rows or the columns of a Grid, and the jobs that measure each of them robustly.

#pragma once

#include "primitives/grid.h"

namespace rfiscope {

/// All the rows, or all the columns, of a Grid.
struct Lines {
  Grid plane;
  bool are_rows = true;

  RFISCOPE_SHARED int per_image() const { return are_rows ? plane.shape.rows : plane.shape.cols; }
  RFISCOPE_SHARED int length() const { return are_rows ? plane.shape.cols : plane.shape.rows; }
  RFISCOPE_SHARED int step() const { return are_rows ? 1 : plane.shape.cols; }
  RFISCOPE_SHARED std::int64_t start(int image, int line) const {
    return plane.at(image, are_rows ? Point{line, 0} : Point{0, line});
  }
  /// Indexes a table with an entry for each line of each image.
  RFISCOPE_SHARED std::int64_t index(int image, int line) const {
    return std::int64_t{image} * per_image() + line;
  }
  /// Returns a grid with one point per line.
  RFISCOPE_SHARED Grid grid() const { return {plane.images, {1, per_image()}}; }
};

/// The numbers that a line's statistics are taken of, from a plane of complex samples.
struct LineValues {
  const float* samples = nullptr;
  const MaskBits* masks = nullptr;  ///< If given, samples with any bit set are left out.
  /// Whether to take the powers, times the `weights` if there are any, or else the real parts.
  bool powers = true;
  const float* weights = nullptr;

  RFISCOPE_SHARED bool has(std::int64_t at) const { return masks == nullptr || masks[at] == 0; }
  RFISCOPE_SHARED float operator[](std::int64_t at) const {
    const float power = power_at(samples, at) * weight_at(weights, at);
    const float real = samples[2 * at];
    return powers ? power : real;
  }
};

struct LineMedian {
  float value = 0;  ///< The lower of two middle values.
  int count = 0;    ///< How many values it is the median of.
};

/// Finds the median of each bin of neighbouring lines, from up to kMostValues samples spread over
/// it.
struct LineMediansJob {
  static constexpr int kMostValues = 32;

  Lines lines;
  LineValues values;
  int bin = 1;
  Span places;  ///< The part of each line that is sampled.
  bool skips_zeros = false;
  LineMedian* medians = nullptr;

  /// Returns a grid with one point per bin.
  RFISCOPE_SHARED Grid bins() const {
    return {lines.plane.images, {1, divide_up(lines.per_image(), bin)}};
  }

  /// Works on `count` neighbouring bins at once, so that the sorting vectorises.
  template <int kMostLines>
  RFISCOPE_SHARED void find(int image, int first, int count) const {
    constexpr int kKept = kMostValues / 2;
    std::array<std::array<float, kMostLines>, kKept> lowest;
    std::array<int, kMostLines> counts{};
    const std::int64_t length = std::int64_t{places.count} * bin;
    for (int i = 0; i < kMostValues && i < length; ++i) {
      // Uneven strides, so that periodic RFI cannot coincide with every sample taken.
      const auto member = static_cast<int>(
          length <= kMostValues ? i : (i * length + length * (i * i * 7 % 31) / 31) / kMostValues);
      std::array<float, kMostLines> next{};
      const int line = first * bin + member % bin;
      const std::int64_t start =
          lines.start(image, line) + std::int64_t{places.first + member / bin} * lines.step();
      const std::int64_t stride = std::int64_t{bin} * (lines.are_rows ? lines.length() : 1);
      // The last bin may be short of lines.
      const int present = count - (line + (count - 1) * bin < lines.per_image() ? 0 : 1);
      for (int k = present; k < kMostLines; ++k) next[k] = INFINITY;
      for (int k = 0; k < present; ++k) {
        const std::int64_t at = start + k * stride;
        const float value = values[at];
        const bool counted = values.has(at) & (!skips_zeros | (value != 0));
        next[k] = counted ? value : INFINITY;
        counts[k] += counted ? 1 : 0;
      }
      for (int rank = 0; rank < i && rank < kKept; ++rank) {
        for (int k = 0; k < kMostLines; ++k) {
          const float held = lowest[rank][k];
          lowest[rank][k] = lanes::min(held, next[k]);
          next[k] = lanes::max(held, next[k]);
        }
      }
      if (i < kKept) lowest[i] = next;
    }
    for (int k = 0; k < count; ++k) {
      medians[bins().at(image, {0, first + k})] = {
          counts[k] > 0 ? lowest[(counts[k] - 1) / 2][k] : NAN, counts[k]};
    }
  }
};

/// Sums each line's distances from its centre, and counts apart those that are out of its reach.
/// The back ends add up the `terms` of a line's samples.
struct TrimmedSumsJob {
  enum Term : std::uint8_t { inside, total, above, below };
  using Terms = std::array<float, 4>;

  Lines lines;
  LineValues values;  ///< It must have masks.
  const float* centres = nullptr;
  const float* reaches = nullptr;
  Terms* sums = nullptr;

  RFISCOPE_SHARED Terms terms(int image, Point p, int line) const {
    const std::int64_t at = lines.plane.at(image, p);
    const float distance = values[at] - centres[lines.index(image, line)];
    const float reach = reaches[lines.index(image, line)];
    const auto counted = static_cast<float>(values.masks[at] == 0);
    const float within = lanes::abs(distance) <= reach ? counted : 0.F;
    return {within, within * lanes::saturate(distance), distance > reach ? counted : 0.F,
            distance < -reach ? counted : 0.F};
  }
};

}  // namespace rfiscope
