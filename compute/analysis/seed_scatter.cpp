#include "analysis/seed_scatter.h"

#include <cmath>

namespace rfiscope {
namespace {

/// The 97.5th percentile of Student's t, as a series in 1 / `freedom` (Abramowitz and Stegun,
/// 26.7.5). It is 0.8% low for two degrees of freedom, and within 0.05% from four on.
double students_limit(int freedom) {
  const double x = 1.0 / freedom;
  return 1.95996 + x * (2.37227 + x * (2.82250 + x * (2.55585 + x * 1.58953)));
}

}  // namespace

SeedScatter::SeedScatter(std::span<const double> scores) : seeds(static_cast<int>(scores.size())) {
  for (const double score : scores) mean += score / seeds;
  double squares = 0;
  for (const double score : scores) squares += (score - mean) * (score - mean);
  deviation = seeds > 1 ? std::sqrt(squares / (seeds - 1)) : NAN;
}

Difference::Difference(const SeedScatter& from, const SeedScatter& to)
    : gain(to.mean - from.mean),
      margin(students_limit(2 * from.seeds - 2) * std::hypot(from.deviation, to.deviation) /
             std::sqrt(from.seeds)) {}

}  // namespace rfiscope
