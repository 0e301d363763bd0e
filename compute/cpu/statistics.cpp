// QuantileJob and OutlierJob on the CPU.

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "core/threads.h"
#include "cpu/jobs.h"
#include "cpu/strip.h"

namespace rfiscope::cpu {
namespace {

// Keys are binned by their leading bits. Left-out samples are negative, so fill the upper half.
constexpr unsigned kBinBits = 13;
constexpr std::size_t kBins = std::size_t{1} << kBinBits;
constexpr std::size_t kWorthBinning = 2048;

std::uint32_t bin_of(float key) {
  return std::bit_cast<std::uint32_t>(key) >> (32 - kBinBits);
}

/// Candidate keys for a quantile, with the number of all valid keys and of those below the list.
struct Shortlist {
  std::vector<float> keys;
  std::uint32_t total = 0;
  std::uint32_t below = 0;
};

Shortlist shortlist(std::span<const float> keys, const Quantile& quantile, bool threaded) {
  Shortlist list;
  if (keys.size() < kWorthBinning) {
    std::ranges::copy_if(keys, std::back_inserter(list.keys), [](float key) { return key >= 0; });
    list.total = list.keys.size();
    return list;
  }

  std::vector<std::uint32_t> histogram = count_in_bins<std::uint32_t>(
      std::ssize(keys), kBins, threaded,
      [keys](std::int64_t i, std::uint32_t* bins) { ++bins[bin_of(keys[i])]; });
  std::uint32_t* bins = histogram.data();
  std::partial_sum(bins, bins + kBins / 2, bins);
  list.total = bins[kBins / 2 - 1];
  if (list.total == 0) return list;

  const auto bin_at = [&](bool upper) -> std::uint32_t {
    return std::upper_bound(bins, bins + kBins / 2, quantile.rank(list.total, upper)) - bins;
  };
  const std::uint32_t first = bin_at(false);
  const std::uint32_t more = bin_at(quantile.midpoint) - first;
  list.below = first == 0 ? 0 : bins[first - 1];
  list.keys.resize(bins[first + more] - list.below);
  std::atomic<std::size_t> listed = 0;
  constexpr std::size_t kRun = 4096;
  const auto runs = static_cast<std::int64_t>(divide_up(keys.size(), kRun));
  for_each_task(runs, threaded, [&](std::size_t run) {
    const std::size_t start = run * kRun;
    // Every key is stored and only some are counted: a branch here would be unpredictable.
    std::array<float, kRun> found;  // NOLINT(*-member-init)
    std::size_t count = 0;
    for (const float key : keys.subspan(start, std::min(kRun, keys.size() - start))) {
      found[count] = key;
      count += bin_of(key) - first <= more ? 1 : 0;
    }
    std::copy_n(found.data(), count, list.keys.data() + listed.fetch_add(count));
  });
  return list;
}

float select_key(std::span<const float> keys, const Quantile& quantile, bool threaded) {
  Shortlist list = shortlist(keys, quantile, threaded);
  if (list.total == 0) return 0;
  const std::uint32_t rank = quantile.rank(list.total, false);
  const auto lower = list.keys.begin() + (rank - list.below);
  std::ranges::nth_element(list.keys, lower);
  if (quantile.rank(list.total, quantile.midpoint) == rank) return *lower;
  return *lower / 2 + *std::min_element(lower + 1, list.keys.end()) / 2;
}

/// Writes a tile's keys into the image's array of keys, whose rows are padded with negative keys.
void find_keys(const RowKernels& kernels, const Quantile& quantile, Strip& strip, int image,
               const Tile& tile, Shape padded, float* keys) {
  const float centre = quantile.centres != nullptr ? quantile.centres[image] : 0;
  strip.load(image, tile);
  for (int i = 0; i < tile.shape.rows; ++i) {
    Row row = strip.row(i);
    row.length = round_up(row.length, kRowPadding);
    kernels.rank_keys(row, centre, quantile.skip_zeros,
                      keys + padded.offset({tile.corner.row + i, tile.corner.col}));
  }
}

}  // namespace

void quantile(const RowKernels& kernels, const QuantileJob& job, Backend& memory) {
  const Source& source = job.source;
  const Tiling tiles(source.shape, strip_shape(source.shape));
  const Shape padded{source.shape.rows, round_up(source.shape.cols, kRowPadding)};
  const auto key_count = static_cast<std::size_t>(padded.samples());
  const auto make_strip = [&] { return Strip(source); };

  // Threads take an image each if there are enough to go round, and otherwise share each one.
  const bool share_images =
      source.count < 2 * thread_count() && source.shape.samples() >= 8 * kWorthSharing;
  if (share_images) {
    const Buffer<float> keys = memory.allocate<float>(padded.samples());
    for (int image = 0; image < source.count; ++image) {
      for_each_task(tiles.per_image(), true, make_strip, [&](Strip& strip, std::int64_t tile) {
        find_keys(kernels, job.quantile, strip, image, tiles[tile], padded, keys.get());
      });
      job.results[image] = select_key({keys.get(), key_count}, job.quantile, true);
    }
    return;
  }

  const int threads = worth_sharing(source) ? thread_count() : 1;
  const Buffer<float> all_keys = memory.allocate<float>(padded.samples() * threads);
  std::atomic<int> arrivals = 0;
  const auto make_room = [&] {
    return std::pair(Strip(source), all_keys.get() + key_count * arrivals++);
  };
  for_each_task(source.count, threads > 1, make_room, [&](auto& room, int image) {
    auto& [strip, keys] = room;
    for (std::int64_t tile = 0; tile < tiles.per_image(); ++tile) {
      find_keys(kernels, job.quantile, strip, image, tiles[tile], padded, keys);
    }
    job.results[image] = select_key({keys, key_count}, job.quantile, false);
  });
}

void flag_outliers(const RowKernels& kernels, const OutlierJob& job) {
  const Source& source = job.source;
  for_each_strip(source, [&](Strip& strip, int image, const Tile& tile) {
    std::array<float, kWidestStrip> amplitudes;  // NOLINT(*-member-init)
    const float centre = job.centres[image];
    const float spread = job.spreads[image];
    strip.load(image, tile);
    for (int i = 0; i < tile.shape.rows; ++i) {
      const Row row = strip.row(i);
      kernels.rank_keys(row, 0, false, amplitudes.data());
      MaskBits* masks = job.masks + image * source.shape.samples() +
                        source.shape.offset({tile.corner.row + i, tile.corner.col});
#pragma omp simd
      for (int col = 0; col < row.length; ++col) {
        masks[col] = job.relabel(row.masks[col], amplitudes[col], centre, spread);
      }
    }
  });
}

}  // namespace rfiscope::cpu
