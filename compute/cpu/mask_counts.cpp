// CountJob on the CPU.

#include "core/wide.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

RFISCOPE_WIDE void count_row(const Row& row, Zeros zeros, MaskCounts& all) {
  // Values are read only in the runs that have a label, or else they would take most of the time.
  constexpr int kRun = 64;
  MaskCounts found;
  for (int first = 0; first < row.length; first += kRun) {
    const int end = std::min(first + kRun, row.length);
    const std::uint32_t labelled_before = found.labelled;
    for (int i = first; i < end; ++i) found.add(row.masks[i]);
    if (zeros == Zeros::none || (zeros == Zeros::labelled && found.labelled == labelled_before))
      continue;
    const MaskBits least = zeros == Zeros::labelled ? kLabelled : 0;
    const auto count_zeros = [&](std::int64_t parts) {
      for (int i = first; i < end; ++i) {
        found.zeros += (row.masks[i] >= least) & (row.masks[i] < kInvalid) &
                       (row.values[parts * i] == 0) & (row.values[parts * i + parts - 1] == 0);
      }
    };
    row.complex ? count_zeros(2) : count_zeros(1);
  }
  all = {all.labelled + found.labelled, all.invalid + found.invalid, all.zeros + found.zeros};
}

void add_to(MaskCounts& shared, const MaskCounts& found) {
  for (const auto member : {&MaskCounts::labelled, &MaskCounts::invalid, &MaskCounts::zeros}) {
    if (found.*member > 0) __atomic_fetch_add(&(shared.*member), found.*member, __ATOMIC_RELAXED);
  }
}

void count_warped(const CountJob& job) {
  const Source& source = job.source;
  const Shape shape = job.warp.target.layout.shape;
  constexpr int kRowsPerTask = 16;
  for_each_tile(source.count, shape, {kRowsPerTask, shape.cols}, [&](int image, const Tile& tile) {
    const ImageWindow window = source.window(image);
    const Warp warp = job.warp.warps[image];
    MaskCounts found;
    for (Point p = tile.corner; p.row < tile.corner.row + tile.shape.rows; ++p.row) {
      for (p.col = 0; p.col < shape.cols; ++p.col) {
        const Point from = job.warp.nearest_input(warp, p);
        found.add(source.shape.contains(from) ? source.fetch(window, from).mask_bits : kInvalid);
      }
    }
    add_to(job.counts[image], found);
  });
}

}  // namespace

void run(const CountJob& job) {
  if (job.warp.warps != nullptr) return count_warped(job);
  for_each_strip(job.source, [&](Strip& strip, int image, const Tile& tile) {
    MaskCounts found;
    strip.load(image, tile);
    for (int i = 0; i < tile.shape.rows; ++i) count_row(strip.row(i), job.zeros, found);
    add_to(job.counts[image], found);
  });
}

}  // namespace rfiscope::cpu
