// A histogram of a real plane's valid samples, which counts clean and labelled ones separately.

#pragma once

#include <optional>

#include "primitives/backend.h"
#include "primitives/plane_statistics.h"

namespace rfiscope {

/// The first and the last bin collect everything at or beyond the ends of the range.
class Histogram {
 public:
  enum class Of : std::uint8_t { clean, labelled, all };
  static constexpr int kBins = HistogramJob::kBins;

  explicit Histogram(Range range) : range_(range) {}

  /// Chooses a range that resolves the bulk of the values above `above`, whatever the outliers.
  static Histogram of_bulk(Backend& backend, std::span<const Batch> batches, int plane,
                           float above = -INFINITY);

  void add(Backend& backend, const Batch& batch, int plane);
  void forget_first_bin();

  Range range() const { return range_; }
  double bin_width() const { return range_.width() / HistogramJob::kInnerBins; }
  /// The lower edge of an inner bin.
  double edge(int bin) const { return range_.low + (bin - 1) * bin_width(); }
  /// The samples in all the bins before this one.
  double count_before(Of which, int bin) const {
    return (which != Of::labelled ? before_[0][bin] : 0) +
           (which != Of::clean ? before_[1][bin] : 0);
  }
  double count(Of which, int bin) const {
    return count_before(which, bin + 1) - count_before(which, bin);
  }
  double total(Of which = Of::all) const { return count_before(which, kBins); }
  /// Returns 0 if there are no such samples.
  double share(Of which, int bin) const;

  /// Interpolates within a bin, and clamps to the range.
  double quantile(double share) const;
  double share_below(double value) const;

  /// The chance that a labelled sample exceeds a clean one (ties count half), if there are both.
  std::optional<double> roc_area() const;

 private:
  Range range_;
  /// Running sums, of the clean and of the labelled samples.
  std::vector<std::array<double, kBins + 1>> before_{2};
};

}  // namespace rfiscope
