// The CPU's entry point for each job, and the parallel loops that they share.

#pragma once

#include "core/threads.h"
#include "cpu/strip.h"
#include "primitives/all_jobs.h"

namespace rfiscope::cpu {

/// Below this many samples, waking the other threads costs more than it saves.
inline constexpr std::int64_t kWorthSharing = 32768;

inline bool worth_sharing(const Source& source) {
  return source.count * source.shape.samples() >= kWorthSharing;
}

/// Calls `visit(image, tile)` for every tile. Uses all threads if the samples plus `work` are many.
template <class Visit>
void for_each_tile(std::int64_t images, Shape shape, Shape tile, const Visit& visit,
                   std::int64_t work = 0) {
  const Tiling tiles(shape, tile);
  for_each_task(tiles.per_image() * images, work + images * shape.samples() >= kWorthSharing,
                [&](std::int64_t index) { visit(tiles.image_of(index), tiles[index]); });
}

/// Calls `visit(image, row, columns)` for runs of at most `width` samples.
template <class Visit>
void for_each_run(std::int64_t images, Shape shape, int width, const Visit& visit,
                  std::int64_t work = 0) {
  constexpr int kRowsPerTask = 16;
  const auto visit_rows = [&](int image, const Tile& tile) {
    // A local copy, which the stores cannot alias.
    const Visit own = visit;
    for (int row = tile.corner.row; row < tile.corner.row + tile.shape.rows; ++row)
      own(image, row, Span{tile.corner.col, tile.shape.cols});
  };
  for_each_tile(images, shape, {kRowsPerTask, width}, visit_rows, work);
}

/// Calls `visit(strip, image, tile)` for every tile of `strip_shape`, with the thread's own Strip.
template <class Visit>
void for_each_strip(const Source& source, const Visit& visit) {
  const Tiling tiles(source.shape, strip_shape(source.shape));
  for_each_task(
      tiles.per_image() * source.count, worth_sharing(source), [&] { return Strip(source); },
      [&](Strip& strip, std::int64_t index) { visit(strip, tiles.image_of(index), tiles[index]); });
}

/// Calls `visit(image, first line, lines)` for strips of up to `width` lines.
template <class Visit>
void for_each_strip_of_lines(const Lines& lines, int width, const Visit& visit) {
  const Grid grid = lines.grid();
  for_each_tile(
      grid.images, grid.shape, {1, width},
      [&](int image, const Tile& tile) { visit(image, tile.corner.col, tile.shape.cols); },
      lines.plane.samples());
}

/// Returns the histogram that `add(index, bins)` makes of all the indices below `count`.
template <class Count, class Add>
std::vector<Count> count_in_bins(std::int64_t count, std::size_t bins, bool threaded,
                                 const Add& add) {
  constexpr std::int64_t kRun = 4096;
  std::vector<std::vector<Count>> by_thread(threaded ? thread_count() : 1);
  std::atomic<int> arrivals = 0;
  for_each_task(
      divide_up(count, kRun), threaded,
      [&] { return (by_thread[arrivals++] = std::vector<Count>(bins)).data(); },
      [&](Count* own, std::int64_t run) {
        const Add local = add;  // A copy, which the stores cannot alias.
        const std::int64_t end = std::min(count, (run + 1) * kRun);
        for (std::int64_t index = run * kRun; index < end; ++index) local(index, own);
      });
  std::vector<Count> all = std::move(by_thread.front());
  all.resize(bins);
  for (const std::vector<Count>& own : std::span(by_thread).subspan(1))
    std::transform(own.begin(), own.end(), all.begin(), all.begin(), std::plus());
  return all;
}

void gather(const RowKernels& kernels, const GatherJob& job);
void channels(const RowKernels& kernels, const ChannelsJob& job);
void quantile(const RowKernels& kernels, const QuantileJob& job, Backend& memory);
void flag_outliers(const RowKernels& kernels, const OutlierJob& job);
void run(const CountJob& job);
void run(const BlankJob& job);
void run(const WarpJob& job);
void run(const NoiseJob& job);
void run(const SmoothJob& job);
void run(const RescaleJob& job);
void run(const BlockJob& job);
void run(const FilterJob& job);
void run(const FourierJob& job, Backend& memory);
void run(const PasteJob& job);
void run(const TexelJob& job);
void run(const SumThresholdJob& job, Backend& memory);
void run(const LinePowerJob& job);
void run(const GrowJob& job);
void run(const TallyJob& job);
void run(const SumJob& job);
void run(const HistogramJob& job);
void run(const LineMediansJob& job);
void run(const TrimmedSumsJob& job);
void run(const StepSumsJob& job);
void run(const RunsJob& job);
void run(const TransformLinesJob& job);
void run_grid_job(AnyJob job);

}  // namespace rfiscope::cpu
