#include "primitives/sums.h"

#include <algorithm>

#include "primitives/labels.h"

namespace rfiscope {
namespace {

/// Enough to occupy a GPU, and few enough to download at every move of a slider.
constexpr int kBlocks = 8192;
constexpr int kShortestRun = 32;

/// Returns the length of run that divides `lines` lines of `length` into about kBlocks runs.
int run_length(int length, std::int64_t lines) {
  const auto runs = static_cast<int>(std::max<std::int64_t>(1, kBlocks / lines));
  return std::max(kShortestRun, divide_up(length, runs));
}

std::vector<SumsByLabel> sums_of_blocks(Backend& backend, SumJob& job) {
  job.grid = {
      job.source.count,
      {divide_up(job.rows.count, job.block.rows), divide_up(job.cols.count, job.block.cols)}};
  const Buffer<SumsByLabel> sums = backend.allocate<SumsByLabel>(job.grid.samples());
  job.sums = sums.get();
  backend.run(job);
  return backend.download(sums, job.grid.samples());
}

}  // namespace

Sums sum_plane(Backend& backend, const Batch& batch, int plane, float above) {
  const auto samples = static_cast<int>(batch.layout.samples());
  SumJob job{.source = Planes(batch),
             .plane = plane,
             .labels = batch.masks.get(),
             .rows = {0, 1},
             .cols = {0, samples},
             .block = {1, std::max(SumJob::kCost, run_length(samples, batch.count))},
             .above = above};
  Sums all;
  for (const auto& [clean, labelled] : sums_of_blocks(backend, job)) {
    all.merge(clean);
    all.merge(labelled);
  }
  return all;
}

std::vector<SumsByLabel> sum_lines(Backend& backend, const Batch& image, const MaskBits* labels,
                                   Span rows, Span cols, int axis, int step) {
  const bool by_row = axis == kRowAxis;
  std::vector<SumsByLabel> lines(divide_up((by_row ? rows : cols).count, step));
  const Shape block{step, run_length((by_row ? cols : rows).count, std::ssize(lines))};
  SumJob job{.source = Planes(image),
             .labels = labels,
             .rows = rows,
             .cols = cols,
             .block = by_row ? block : block.transposed()};
  const std::vector<SumsByLabel> blocks = sums_of_blocks(backend, job);
  const int across = job.grid.shape.cols;
  for (int i = 0; i < std::ssize(blocks); ++i) {
    SumsByLabel& line = lines[by_row ? i / across : i % across];
    line.clean.merge(blocks[i].clean);
    line.labelled.merge(blocks[i].labelled);
  }
  return lines;
}

std::vector<unsigned long long> tally(Backend& backend, const MaskBits* masks,
                                      const LabelInfo* bytes, std::int64_t samples) {
  const auto counts = backend.upload(std::vector<unsigned long long>(TallyJob::kValues));
  backend.run(TallyJob{samples, masks, bytes, counts.get()});
  return backend.download(counts, TallyJob::kValues);
}

std::vector<MaskCounts> count_masks_of(Backend& backend, CountJob job) {
  const Buffer<MaskCounts> counts = backend.allocate_zeros<MaskCounts>(job.source.count);
  job.counts = counts.get();
  backend.run(job);
  return backend.download(counts, job.source.count);
}

std::vector<MaskCounts> count_whole_images(Backend& backend, Batch images, Zeros zeros) {
  images.layout.shape.rows *= images.layout.slices();
  images.layout.depth = 0;
  return count_masks_of(backend, {Source(images), zeros});
}

}  // namespace rfiscope
