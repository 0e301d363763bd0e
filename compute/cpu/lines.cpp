// The CPU's jobs along rows or columns. Adjacent columns are processed together, as SIMD lanes.

#include <algorithm>

#include "core/threads.h"
#include "core/wide.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

constexpr int kColumnsAtOnce = 256;

/// Calls `visit(image, first line, lines)` for single rows, or for strips of columns.
template <class Visit>
void for_each_run_of_lines(const Lines& lines, Visit visit) {
  for_each_strip_of_lines(lines, lines.are_rows ? 1 : kColumnsAtOnce, visit);
}

RFISCOPE_WIDE LinePower power_of_row(const Level* levels, const MaskBits* mask, int count) {
  std::int64_t squares = 0;
  int used = 0;
  for (int i = 0; i < count; ++i) {
    const int counts = (mask[i] == 0) & (levels[i] != kNoLevel);
    squares += counts * LinePowerJob::square(levels[i]);
    used += counts;
  }
  return {squares, used};
}

RFISCOPE_WIDE void add_to_columns(const Level* levels, const MaskBits* mask, int count,
                                  std::int64_t* __restrict squares, int* __restrict used) {
  for (int i = 0; i < count; ++i) {
    const int counts = (mask[i] == 0) & (levels[i] != kNoLevel);
    squares[i] += counts * LinePowerJob::square(levels[i]);
    used[i] += counts;
  }
}

RFISCOPE_WIDE void grow_columns(const GrowJob job, std::int64_t start,
                                int count) {  // NOLINT(performance-unnecessary-value-param)
  job.grow<kColumnsAtOnce>(start, count);
}

}  // namespace

void run(const LinePowerJob& job) {
  const Lines lines = job.lines;
  for_each_run_of_lines(lines, [&](int image, int first, int count) {
    LinePower* powers = job.powers + lines.grid().at(image, {0, first});
    std::int64_t at = lines.start(image, first);
    if (lines.are_rows) {
      *powers = power_of_row(job.levels + at, job.mask + at, lines.length());
      return;
    }
    std::array<std::int64_t, kColumnsAtOnce> squares{};
    std::array<int, kColumnsAtOnce> used{};
    for (int i = 0; i < lines.length(); ++i, at += lines.step())
      add_to_columns(job.levels + at, job.mask + at, count, squares.data(), used.data());
    for (int i = 0; i < count; ++i) powers[i] = {squares[i], used[i]};
  });
}

void run(const GrowJob& job) {
  for_each_run_of_lines(job.lines, [&](int image, int first, int count) {
    const GrowJob own = job;  // A local copy, which the stores cannot alias.
    const std::int64_t start = job.lines.start(image, first);
    job.lines.are_rows ? own.grow<1>(start, 1) : grow_columns(job, start, count);
  });
}

}  // namespace rfiscope::cpu
