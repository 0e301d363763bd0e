#include "analysis/histogram.h"

#include <algorithm>
#include <numeric>

#include "primitives/sums.h"

namespace rfiscope {
namespace {

/// Widens a range a little, and by enough that floats can tell its ends apart.
Range with_room(Range range) {
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  const double room = size == 0 ? 1 : std::max({range.width() / 100, size / 4096, 1e-30});
  return {std::max<double>(range.low - room, -FLT_MAX), range.high + room};
}

}  // namespace

Histogram Histogram::of_bulk(Backend& backend, std::span<const Batch> batches, int plane,
                             float above) {
  constexpr double kStrays = 0.002;
  constexpr double kFewestBins = 128;
  Sums sums;
  for (const Batch& batch : batches) sums.merge(sum_plane(backend, batch, plane, above));
  Range range = with_room(sums.count > 0 ? Range{sums.least, sums.greatest} : Range{});
  while (true) {
    Histogram histogram(range);
    for (const Batch& batch : batches) histogram.add(backend, batch, plane);
    if (sums.least >= sums.greatest) return histogram;
    const double counted = static_cast<double>(sums.count) / histogram.total();
    const Range bulk{histogram.quantile(1 - counted * (1 - kStrays)),
                     histogram.quantile(1 - counted * kStrays)};
    const double reach = 4 * bulk.width() + histogram.bin_width();
    const Range closer =
        with_room({std::max(range.low, bulk.low - reach), std::min(range.high, bulk.high + reach)});
    if (bulk.width() > kFewestBins * histogram.bin_width() || closer.width() > range.width() / 2)
      return histogram;
    range = closer;
  }
}

void Histogram::add(Backend& backend, const Batch& batch, int plane) {
  const auto counts = backend.allocate_zeros<unsigned long long>(2 * kBins);
  backend.run(HistogramJob{Planes(batch), plane, static_cast<float>(range_.low),
                           static_cast<float>(1 / bin_width()), counts.get()});
  const std::vector<unsigned long long> added = backend.download(counts, 2 * kBins);
  for (int labelled = 0; labelled < 2; ++labelled) {
    unsigned long long sum = 0;
    for (int bin = 0; bin < kBins; ++bin)
      before_[labelled][bin + 1] += static_cast<double>(sum += added[labelled * kBins + bin]);
  }
}

void Histogram::forget_first_bin() {
  for (auto& sums : before_) {
    const double first = sums[1];
    for (int bin = 1; bin <= kBins; ++bin) sums[bin] -= first;
  }
}

double Histogram::share(Of which, int bin) const {
  return count(which, bin) / std::max(1.0, total(which));
}

double Histogram::quantile(double share) const {
  const double rank = share * total();
  const double below_range = count(Of::all, 0);
  if (rank < below_range) return range_.low;
  // This finds the first inner bin that is not empty and reaches the rank.
  int bin = 1;
  for (int end = kBins - 1; bin < end;) {
    const int middle = std::midpoint(bin, end);
    const double reached = count_before(Of::all, middle + 1);
    if (reached >= rank && reached > below_range) {
      end = middle;
    } else {
      bin = middle + 1;
    }
  }
  if (bin == kBins - 1) return range_.high;
  return edge(bin) + (rank - count_before(Of::all, bin)) / count(Of::all, bin) * bin_width();
}

double Histogram::share_below(double value) const {
  const double place = std::clamp<double>((value - range_.low) / bin_width(), 0, kBins - 2);
  const int bin = 1 + static_cast<int>(place);
  return (count_before(Of::all, bin) + (place + 1 - bin) * count(Of::all, bin)) /
         std::max(1.0, total());
}

std::optional<double> Histogram::roc_area() const {
  double wins = 0;
  for (int bin = 0; bin < kBins; ++bin)
    wins += count(Of::labelled, bin) * (count_before(Of::clean, bin) + count(Of::clean, bin) / 2);
  const double pairs = total(Of::clean) * total(Of::labelled);
  return pairs > 0 ? std::optional(wins / pairs) : std::nullopt;
}

}  // namespace rfiscope
