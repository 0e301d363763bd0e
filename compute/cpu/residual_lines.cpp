// The CPU's jobs along the lines of residuals: medians, sums, runs and Fourier transforms.

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "core/wide.h"
#include "cpu/fftw_plan.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

// NOLINTBEGIN(performance-unnecessary-value-param): stores cannot alias a job that is a copy.

constexpr int kLanes = 64;

constexpr int kSortedBins = 32;

/// Sorts the samples of `count` neighbouring bins at once, one in each lane, keeping the lower
/// half.
RFISCOPE_WIDE void find_medians(const LineMediansJob job, int image, int first, int count) {
  constexpr int kKept = LineMediansJob::kMostValues / 2;
  std::array<std::array<float, kSortedBins>, kKept> lowest;
  std::array<int, kSortedBins> counts{};
  for (int i = 0; i < LineMediansJob::kMostValues; ++i) {
    const auto [exists, line, start] = job.sample(image, first, i);
    if (!exists) break;
    std::array<float, kSortedBins> next;
    next.fill(INFINITY);
    const int present = count - (line + (count - 1) * job.bin < job.lines.per_image() ? 0 : 1);
    const std::int64_t stride = job.bin_stride();
    for (int k = 0; k < present; ++k) next[k] = job.value_at(start + k * stride);
    for (int k = 0; k < kSortedBins; ++k) counts[k] += next[k] <= FLT_MAX ? 1 : 0;
    for (int rank = 0; rank < std::min(i, kKept); ++rank) {
      for (int k = 0; k < kSortedBins; ++k) {
        const float held = lowest[rank][k];
        lowest[rank][k] = lanes::min(held, next[k]);
        next[k] = lanes::max(held, next[k]);
      }
    }
    if (i < kKept) lowest[i] = next;
  }
  for (int k = 0; k < count; ++k) {
    job.medians[job.bins().at(image, {0, first + k})] = {
        counts[k] > 0 ? lowest[(counts[k] - 1) / 2][k] : NAN, counts[k]};
  }
}

template <class Job, std::size_t kWidth>
using LaneSums = std::array<std::array<float, kWidth>, std::tuple_size_v<typename Job::Terms>>;

/// Adds the terms of `count` samples of a row, each to the sums of its own lane.
template <bool kRowsAreLines, class Job, class Sums>
RFISCOPE_WIDE void add_to_lanes(const Job job, int image, Point start, int count,
                                Sums& __restrict sums) {
#pragma GCC ivdep
  for (int k = 0; k < count; ++k) {
    const Point p{start.row, start.col + k};
    const typename Job::Terms terms = job.terms(image, p, kRowsAreLines ? p.row : p.col);
#pragma GCC unroll 8
    for (std::size_t term = 0; term < terms.size(); ++term) sums[term][k] += terms[term];
  }
}

template <class Job>
void sum_rows(const Job& job) {
  const int length = job.lines.length();
  for_each_strip_of_lines(job.lines, 1, [&](int image, int row, int /*lines*/) {
    LaneSums<Job, kLanes> lanes{};
    for (int col = 0; col < length; col += kLanes)
      add_to_lanes<true>(job, image, {row, col}, std::min(kLanes, length - col), lanes);
    typename Job::Terms sums{};
    for (int k = 0; k < std::min(kLanes, length); ++k) {
      for (std::size_t term = 0; term < sums.size(); ++term) sums[term] += lanes[term][k];
    }
    job.sums[job.lines.index(image, row)] = sums;
  });
}

template <class Job>
void sum_columns(const Job& job) {
  constexpr int kSummedColumns = 512;  // Narrower strips would defeat the prefetcher.
  for_each_strip_of_lines(job.lines, kSummedColumns, [&](int image, int first, int count) {
    LaneSums<Job, kSummedColumns> lanes{};
    for (int row = 0; row < job.lines.length(); ++row)
      add_to_lanes<false>(job, image, {row, first}, count, lanes);
    for (int k = 0; k < count; ++k) {
      for (std::size_t term = 0; term < lanes.size(); ++term)
        job.sums[job.lines.index(image, first + k)][term] = lanes[term][k];
    }
  });
}

/// Eight leads, in a vector that every processor has.
using Leads = std::int16_t __attribute__((vector_size(16)));

/// The evidence of some lines, one lane for each, and room for the totals at each place.
template <int kWidth>
struct RunStrip {
  using Lanes = std::array<std::int16_t, kWidth>;
  using Vectors = std::array<Leads, kWidth / 8>;

  std::vector<Lanes> evidence;
  std::vector<Vectors> totals;

  explicit RunStrip(int length) : evidence(length), totals(length) {}

  /// Calls `label(place, totals)` for the places at which any lane's total is positive.
  template <class Label>
  void scan(const RunsJob& job, const Label& label) {
    const auto length = static_cast<int>(evidence.size());
    const auto gained = [all = evidence.data()](int place, std::size_t k) {
      Leads some;
      std::memcpy(&some, &all[place][8 * k], sizeof some);
      return some;
    };
    Vectors* const total = totals.data();
    Vectors lead;
    lead.fill(Leads{} + job.first_lead());
    for (int place = 0; place < length; ++place) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < lead.size(); ++k) {
        total[place][k] = lead[k] + gained(place, k);
        lead[k] = job.advance(lead[k], gained(place, k));
      }
    }
    lead.fill(Leads{} + job.first_lead());
    for (int place = length - 1; place >= 0; --place) {
      Leads positive{};
#pragma GCC unroll 8
      for (std::size_t k = 0; k < lead.size(); ++k) {
        total[place][k] += lead[k];
        positive |= total[place][k] > 0;
        lead[k] = job.advance(lead[k], gained(place, k));
      }
      const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(positive);
      if ((halves[0] | halves[1]) != 0) label(place, std::bit_cast<Lanes>(total[place]));
    }
  }
};

RFISCOPE_WIDE void find_runs_in_columns(const RunsJob job, std::int64_t start, int count,
                                        RunStrip<kLanes>& strip) {
  const std::int64_t step = job.lines.step();
  for (int place = 0; place < job.lines.length(); ++place) {
    std::int16_t* evidence = strip.evidence[place].data();
#pragma GCC ivdep
    for (int k = 0; k < count; ++k) evidence[k] = job.evidence_at(start + place * step + k);
    std::fill(evidence + count, evidence + kLanes, 0);
  }
  strip.scan(job, [&](int place, const auto& totals) {
    MaskBits* mask = job.mask + start + place * step;
#pragma GCC ivdep
    for (int k = 0; k < count; ++k) mask[k] |= (totals[k] > 0) & (mask[k] == 0) ? kLabelled : 0;
  });
}

constexpr int kRowsAtOnce = 16;

RFISCOPE_WIDE void find_runs_in_rows(const RunsJob job, std::int64_t start, int count,
                                     RunStrip<kRowsAtOnce>& strip) {
  const std::int64_t length = job.lines.length();
  for (int first = 0; first < length; first += kLanes) {
    const auto places = static_cast<int>(std::min<std::int64_t>(kLanes, length - first));
    std::array<std::array<std::int16_t, kLanes>, kRowsAtOnce> tile{};
    for (int k = 0; k < count; ++k) {
#pragma GCC ivdep
      for (int i = 0; i < places; ++i) tile[k][i] = job.evidence_at(start + k * length + first + i);
    }
    auto* evidence = &strip.evidence[first];
    for (int i = 0; i < places; ++i) {
#pragma GCC unroll 16
      for (int k = 0; k < kRowsAtOnce; ++k) evidence[i][k] = tile[k][i];
    }
  }
  strip.scan(job, [&](int place, const auto& totals) {
    for (int k = 0; k < count; ++k) {
      MaskBits& mask = job.mask[start + k * length + place];
      mask |= (totals[k] > 0) & (mask == 0) ? kLabelled : 0;
    }
  });
}

// NOLINTEND(performance-unnecessary-value-param)

/// Planning takes longer than transforming a small piece, so plans are kept. They have few lengths.
const FftwPlan& plan_for(const TransformLinesJob& job) {
  static std::mutex mutex;
  static std::map<std::pair<int, bool>, FftwPlan> plans;
  const std::scoped_lock lock(mutex);
  return plans
      .try_emplace({job.length, job.inverse}, FourierKind::c2c, job.length, job.inverse,
                   job.samples, job.samples)
      .first->second;
}

}  // namespace

void run(const LineMediansJob& job) {
  for_each_tile(
      job.bins().images, job.bins().shape, {1, kSortedBins},
      [&](int image, const Tile& tile) {
        find_medians(job, image, tile.corner.col, tile.shape.cols);
      },
      job.lines.plane.samples());
}

void run(const TrimmedSumsJob& job) {
  job.lines.are_rows ? sum_rows(job) : sum_columns(job);
}

void run(const StepSumsJob& job) {
  sum_rows(job);
}

void run(const RunsJob& job) {
  const Lines& lines = job.lines;
  const bool threaded = lines.plane.samples() >= kWorthSharing;
  if (lines.are_rows) {
    // The rows of all the images follow one another, so a strip may span several images.
    const std::int64_t rows = lines.grid().samples();
    for_each_task(
        divide_up<std::int64_t>(rows, kRowsAtOnce), threaded,
        [&] { return RunStrip<kRowsAtOnce>(lines.length()); },
        [&](auto& strip, std::int64_t task) {
          const std::int64_t first = task * kRowsAtOnce;
          find_runs_in_rows(job, first * lines.length(),
                            static_cast<int>(std::min<std::int64_t>(kRowsAtOnce, rows - first)),
                            strip);
        });
    return;
  }
  const Tiling strips(lines.grid().shape, {1, kLanes});
  for_each_task(
      strips.per_image() * lines.plane.images, threaded,
      [&] { return RunStrip<kLanes>(lines.length()); },
      [&](auto& strip, std::int64_t task) {
        find_runs_in_columns(job, lines.start(strips.image_of(task), strips[task].corner.col),
                             strips[task].shape.cols, strip);
      });
}

void run(const TransformLinesJob& job) {
  if (job.length == 1) return;
  const FftwPlan& plan = plan_for(job);
  for_each_task(job.lines, job.lines * job.length >= kWorthSharing, [&](std::int64_t line) {
    float* samples = job.samples + 2 * line * job.length;
    plan.transform(samples, samples);
  });
}

}  // namespace rfiscope::cpu
