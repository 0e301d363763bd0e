// Says whether two pipelines' scores differ by more than the seeds of training make them.

#pragma once

#include <span>

namespace rfiscope {

/// The scores of one pipeline, one for each seed.
struct SeedScatter {
  explicit SeedScatter(std::span<const double> scores);

  int seeds;
  double mean = 0;
  double deviation = 0;  ///< The sample standard deviation; NaN for one seed.
};

struct Difference {
  /// Both must have the same number of seeds, 2 or more.
  Difference(const SeedScatter& from, const SeedScatter& to);

  double gain;
  /// Half the width of the gain's 95% confidence interval, by Student's t.
  double margin;

  bool exceeds_scatter() const { return gain > margin || gain < -margin; }
};

}  // namespace rfiscope
