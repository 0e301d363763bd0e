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

/// Finds medians, each from up to kMostValues samples that are spread over a bin of neighbouring
/// lines and over one of their `parts`.
struct LineMediansJob {
  static constexpr int kMostValues = 32;

  Lines lines;
  LineValues values;
  int bin = 1;
  int parts = 1;
  bool skips_zeros = false;
  LineMedian* medians = nullptr;

  /// Returns the grid of the medians, whose images run through the plane's for each part in turn.
  RFISCOPE_SHARED Grid bins() const {
    return {parts * lines.plane.images, {1, divide_up(lines.per_image(), bin)}};
  }

  /// Where one of a bin's samples is. The next bin's is `bin_stride()` further on.
  struct Sample {
    bool exists;
    int line;  ///< It may be beyond the last, if the bin is the last.
    std::int64_t at;
  };

  RFISCOPE_SHARED Sample sample(int image, int index, int i) const {
    const int part = image / lines.plane.images;
    const int first = lines.length() * part / parts;
    const std::int64_t members = std::int64_t{lines.length() * (part + 1) / parts - first} * bin;
    // Uneven strides, so that periodic RFI cannot coincide with every sample taken.
    const auto member = static_cast<int>(
        members <= kMostValues ? i : (i * members + members * (i * i * 7 % 31) / 31) / kMostValues);
    const int line = index * bin + member % bin;
    return {i < members, line,
            lines.start(image % lines.plane.images, line) +
                std::int64_t{first + member / bin} * lines.step()};
  }
  RFISCOPE_SHARED std::int64_t bin_stride() const {
    return std::int64_t{bin} * (lines.are_rows ? lines.length() : 1);
  }

  /// Returns infinity for a sample that is left out.
  RFISCOPE_SHARED float value_at(std::int64_t at) const {
    const float value = values[at];
    return values.has(at) & (!skips_zeros | (value != 0)) ? lanes::min(value, FLT_MAX) : INFINITY;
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
