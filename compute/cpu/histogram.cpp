#include <algorithm>

#include "core/wide.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

constexpr int kRun = 1024;
constexpr int kUnused = 2 * HistogramJob::kBins;  ///< Takes the invalid samples, without a branch.

RFISCOPE_WIDE void find_bins(const HistogramJob& job, const float* __restrict values,
                             const Mark* __restrict marks, int count, int* __restrict bins) {
  for (int i = 0; i < count; ++i) {
    const int bin = job.bin_of(values[i], marks[i]);
    bins[i] = marks[i] < kInvalid ? bin : kUnused;
  }
}

}  // namespace

void run(const HistogramJob& job) {
  const Planes& source = job.source;
  const std::int64_t samples = source.layout.samples();
  const auto runs = divide_up<std::int64_t>(samples, kRun);
#pragma omp parallel if (source.count * samples >= kWorthSharing)
  {
    std::vector<unsigned long long> counts(kUnused + 1);
    std::array<int, kRun> bins{};
#pragma omp for nowait
    for (std::int64_t index = 0; index < source.count * runs; ++index) {
      const auto image = static_cast<int>(index / runs);
      const std::int64_t first = index % runs * kRun;
      const auto count = static_cast<int>(std::min<std::int64_t>(kRun, samples - first));
      find_bins(job, source.plane(image, job.plane) + first, source.marks_of(image) + first, count,
                bins.data());
      for (int i = 0; i < count; ++i) ++counts[bins[i]];
    }
#pragma omp critical
    for (int bin = 0; bin < kUnused; ++bin) job.counts[bin] += counts[bin];
  }
}

}  // namespace rfiscope::cpu
