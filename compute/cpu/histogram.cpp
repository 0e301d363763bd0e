// HistogramJob on the CPU.

#include <algorithm>

#include "core/host_memory.h"
#include "core/threads.h"
#include "core/wide.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

constexpr int kHistogramRun = 1024;
constexpr int kUnused = 2 * HistogramJob::kBins;  ///< A spare bin for the invalid samples.

/// One thread's histogram, in cache lines of its own.
struct alignas(kCacheLine) Counts : std::array<unsigned long long, kUnused + 1> {};

RFISCOPE_WIDE void find_bins(const HistogramJob& job, const float* __restrict values,
                             const MaskBits* __restrict masks, int count, int* __restrict bins) {
  for (int i = 0; i < count; ++i) {
    const int bin = job.bin_of(values[i], masks[i]);
    bins[i] = masks[i] < kInvalid ? bin : kUnused;
  }
}

}  // namespace

void run(const HistogramJob& job) {
  const Planes& source = job.source;
  const std::int64_t samples = source.layout.samples();
  const auto runs = divide_up<std::int64_t>(samples, kHistogramRun);
  const bool shared = source.count * samples >= kWorthSharing;
  std::vector<Counts> counts(shared ? thread_count() : 1);
  std::atomic<int> arrivals = 0;
  const auto own_counts = [&] { return counts[arrivals++].data(); };
  for_each_task(source.count * runs, shared, own_counts, [&](auto* own, std::int64_t index) {
    const auto image = static_cast<int>(index / runs);
    const std::int64_t first = index % runs * kHistogramRun;
    const auto count = static_cast<int>(std::min<std::int64_t>(kHistogramRun, samples - first));
    std::array<int, kHistogramRun> bins;  // NOLINT(*-member-init)
    find_bins(job, source.plane(image, job.plane) + first, source.masks_of(image) + first, count,
              bins.data());
    for (int i = 0; i < count; ++i) ++own[bins[i]];
  });
  for (const auto& own : counts) {
    for (int bin = 0; bin < kUnused; ++bin) job.counts[bin] += own[bin];
  }
}

void run(const TallyJob& job) {
  const std::vector<std::uint64_t> counts =
      count_in_bins<std::uint64_t>(job.samples, TallyJob::kValues, job.samples >= kWorthSharing,
                                   [job](std::int64_t i, std::uint64_t* bins) {
                                     bins[job.label_info[i]] += job.masks[i] < kInvalid ? 1 : 0;
                                   });
  for (int value = 0; value < TallyJob::kValues; ++value) job.counts[value] += counts[value];
}

}  // namespace rfiscope::cpu
