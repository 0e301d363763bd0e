// QuantileJob on the GPU.

#include <algorithm>

#include "cuda/jobs.h"
#include "cuda/selection.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kThreads = kSelectingThreads;

__device__ __forceinline__ Quad<float> keys_at(const ImageReader& reader, Point p, float centre,
                                               bool skip_zeros) {
  const SampleQuad quad = reader.load(p);
  lanes::Polar<float> samples[kQuad];
  reader.transform(quad, samples);
  Quad<float> keys;
#pragma unroll
  for (int i = 0; i < kQuad; ++i)
    keys.at[i] = lanes::rank_key(samples[i].amplitude, centre, skip_zeros, quad.invalid(i));
  return keys;
}

__device__ void report(float value, bool upper, float& result) {
  if (!upper) result = value;
  if (upper && result != value) result = result / 2 + value / 2;
}

__device__ float centre_of(const Quantile& quantile, int image) {
  return quantile.centres != nullptr ? quantile.centres[image] : 0;
}

__host__ __device__ int rounds_of(const Quantile& quantile) {
  return quantile.midpoint ? 2 * kDigits : kDigits;
}

/// Reads each image once into the shared memory of one block or, with `histograms`, of a group.
__global__ void __launch_bounds__(kThreads, 2)
    select_held(const __grid_constant__ QuantileJob job, const QuadRuns runs,
                GroupHistogram* histograms) {
  extern __shared__ Quad<float> keys[];
  __shared__ Selection selection;
  const int rows_ahead = divide_up(kThreads, runs.quads_per_row);
  selection.histogram.clear();
  __syncthreads();
  for (unsigned run = blockIdx.x; runs.image(run) < job.source.count; run += gridDim.x) {
    const int image = runs.image(run);
    const int first = runs.first_quad(run);
    const ImageReader reader(job.source, image);
    const float centre = centre_of(job.quantile, image);
    runs.for_each(
        [&](int quad, Point p) {
          if (p.row + rows_ahead < job.source.shape.rows)
            reader.prefetch({p.row + rows_ahead, p.col});
          const Quad<float> own = keys_at(reader, p, centre, job.quantile.skip_zeros);
          keys[quad - first] = own;
          selection.histogram.tally(own, 0, 0);
        },
        run);

    const int quads = min(runs.quads_per_run, runs.quads_per_image - first);
    for (int upper = 0; upper <= int{job.quantile.midpoint}; ++upper) {
      GroupHistogram* of_group =
          histograms != nullptr ? histograms + image * rounds_of(job.quantile) + upper * kDigits
                                : nullptr;
      const float value = selection.select(
          job.quantile, upper, !upper, of_group, runs.runs_per_image, [&](auto visit) {
            for (int quad = threadIdx.x; quad < quads; quad += kThreads)
              visit(Quad<float>(keys[quad]));
          });
      if (threadIdx.x == 0 && first == 0) report(value, upper, job.results[image]);
    }
  }
}

__global__ void __launch_bounds__(kThreads, 2)
    tally_runs(const __grid_constant__ QuantileJob job, const QuadRuns runs, int digit,
               const Search* searches, GroupHistogram* histograms) {
  __shared__ DigitHistogram histogram;
  const int image = runs.image();
  const ImageReader reader(job.source, image);
  const float centre = centre_of(job.quantile, image);
  const std::uint32_t prefix = digit == 0 ? 0 : searches[image].prefix;
  histogram.clear();
  __syncthreads();
  runs.for_each([&](int, Point p) {
    histogram.tally(keys_at(reader, p, centre, job.quantile.skip_zeros), digit, prefix);
  });
  __syncthreads();
  histograms[image].add(histogram);
}

__global__ void __launch_bounds__(kThreads)
    settle_images(const __grid_constant__ QuantileJob job, int digit, bool upper, Search* searches,
                  GroupHistogram* histograms) {
  Search& search = searches[blockIdx.x];
  histograms[blockIdx.x].sums.settle(digit, job.quantile, upper, search);
  __syncthreads();
  if (digit == kDigits - 1 && threadIdx.x == 0)
    report(search.result(), upper, job.results[blockIdx.x]);
}

void select_across_blocks(const Context& context, const QuantileJob& job) {
  const int images = job.source.count;
  const std::int64_t quads = images * job.source.shape.samples() / kQuad;
  const auto run_length =
      static_cast<int>(std::clamp<std::int64_t>(quads / (8 * context.multiprocessors), 2048, 8192));
  const QuadRuns runs(job.source.shape, round_up(run_length, kThreads));
  const auto searches = context.memory.allocate_zeros<Search>(images);
  const auto histograms = context.memory.allocate_zeros<GroupHistogram>(images);
  for (int upper = 0; upper <= int{job.quantile.midpoint}; ++upper) {
    for (int digit = 0; digit < kDigits; ++digit) {
      tally_runs<<<runs.runs_per_image * images, kThreads, 0, context.stream>>>(
          job, runs, digit, searches.get(), histograms.get());
      settle_images<<<images, kThreads, 0, context.stream>>>(job, digit, upper, searches.get(),
                                                             histograms.get());
    }
  }
}

bool select_in_groups(const Context& context, const QuantileJob& job) {
  const int most = (context.shared_bytes_of_two() - kSelectionBytes) / sizeof(Quad<float>);
  const int quads = QuadRuns(job.source.shape, most).quads_per_image;
  const QuadRuns runs(job.source.shape, even_part_size(quads, most));
  const CooperativeLaunch groups(context, select_held, kThreads,
                                 runs.quads_per_run * sizeof(Quad<float>), runs.runs_per_image,
                                 job.source.count);
  if (!groups.fits()) return false;
  const auto histograms = context.memory.allocate_zeros<GroupHistogram>(
      std::int64_t{job.source.count} * rounds_of(job.quantile));
  groups.launch(job, runs, histograms.get());
  return true;
}

}  // namespace

void launch(const Context& context, const QuantileJob& job) {
  const int room = context.shared_bytes - kSelectionBytes;
  const Shape shape = job.source.shape;
  const std::int64_t key_bytes = std::int64_t{round_up(shape.cols, kQuad)} * shape.rows * 4;
  if (key_bytes <= room) {
    allow_shared_memory(context, select_held);
    select_held<<<job.source.count, kThreads, key_bytes, context.stream>>>(
        job, QuadRuns(shape, static_cast<int>(key_bytes / sizeof(Quad<float>))), nullptr);
  } else if (!select_in_groups(context, job)) {
    select_across_blocks(context, job);
  }
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
