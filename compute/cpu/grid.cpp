// Runs the GridJobs on the CPU.

#include "core/wide.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

/// Takes the job by value, so that its stores cannot alias it.
template <class Kind>
RFISCOPE_WIDE void run_tile(const Kind job, int image,
                            Tile tile) {  // NOLINT(performance-unnecessary-value-param)
  const int end = tile.corner.col + tile.shape.cols;
  for (int row = tile.corner.row; row < tile.corner.row + tile.shape.rows; ++row) {
#pragma GCC ivdep
    for (int col = tile.corner.col; col < end; ++col) job(image, Point{row, col});
  }
}

template <class Kind>
void run_kind(const Kind& job) {
  int cost = 1;
  if constexpr (requires { Kind::kCost; }) cost = Kind::kCost;
  const int cols = std::min(job.grid.shape.cols, 8192 / cost);
  Shape tile_shape{8192 / cost / cols, cols};
  // Lines that are a power of two apart share a set of the cache, which holds eight of them.
  if (requires { Kind::kCrossesRows; } && job.grid.shape.rows > 8) tile_shape = {256, 8};
  for_each_tile(
      job.grid.images, job.grid.shape, tile_shape,
      [&](int image, const Tile& tile) { run_tile(job, image, tile); }, cost * job.grid.samples());
}

}  // namespace

void run(const SumJob& job) {
  run_kind(job);
}

void run_grid_job(AnyJob job) {
  visit_grid_job(job, [](const auto& typed) { run_kind(typed); });
}

}  // namespace rfiscope::cpu
