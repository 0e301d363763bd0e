// RunsJob on the GPU. Each thread takes a short stretch of a line. One kernel sums up what each
// stretch does to the lead that passes through it. The next learns from those which leads enter a
// stretch, and scans it as the CPU scans a whole line.

#include "cuda/jobs.h"

namespace rfiscope::cuda {
namespace {

constexpr int kStretch = 16;
constexpr int kThreads = 128;

/// What some samples do to the lead that enters them: they add their evidence, and clamp.
struct alignas(8) Passage {
  int evidence;
  std::int16_t least;
  std::int16_t most;

  __device__ static Passage through_nothing(const RunsJob& job) {
    return {0, static_cast<std::int16_t>(-job.cost), job.cost};
  }
  __device__ std::int16_t operator()(std::int16_t lead) const {
    return static_cast<std::int16_t>(min(max(lead + evidence, int{least}), int{most}));
  }
  __device__ Passage then(const Passage& next) const {
    return {evidence + next.evidence, next(least), next(most)};
  }
  /// Whether the same lead comes out whichever enters. A few dozen samples of noise see to that.
  __device__ bool forgets() const { return least == most; }
};

/// A thread's stretch. Neighbouring threads take neighbouring memory.
class Stretch {
 public:
  /// `stretches` has a point for each stretch, in the orientation of the samples.
  __device__ Stretch(const RunsJob& job, const Lines& stretches, std::int64_t index)
      : step_(job.lines.step()) {
    const Shape shape = stretches.plane.shape;
    const auto within = static_cast<int>(index % shape.samples());
    const Point p{within / shape.cols, within % shape.cols};
    place_ = stretches.are_rows ? p.col : p.row;
    count_ = min(kStretch, job.lines.length() - place_ * kStretch);
    start_ = job.lines.start(static_cast<int>(index / shape.samples()),
                             stretches.are_rows ? p.row : p.col) +
             std::int64_t{place_} * kStretch * step_;
#pragma unroll
    for (int i = 0; i < kStretch; ++i) {
      const std::int64_t at = sample(min(i, count_ - 1));
      evidence[i] = i < count_ ? job.evidence_at(at) : 0;
      unmasked |= static_cast<unsigned>(i < count_ && job.mask[at] == 0) << i;
    }
  }

  /// Its number along the line.
  __device__ int place() const { return place_; }
  __device__ std::int64_t sample(int i) const { return start_ + std::int64_t{i} * step_; }

  std::int16_t evidence[kStretch];
  unsigned unmasked = 0;  ///< A bit for each sample.

 private:
  std::int64_t start_;
  int step_;
  int place_;
  int count_;
};

__global__ void __launch_bounds__(kThreads)
    sum_up_stretches(const __grid_constant__ RunsJob job, const Lines stretches, Passage* forwards,
                     Passage* backwards) {
  const std::int64_t index = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (index >= stretches.plane.samples()) return;
  const Stretch own(job, stretches, index);
  const auto through = [&](int i) {
    Passage one = Passage::through_nothing(job);
    one.evidence = own.evidence[i];
    return one;
  };
  Passage forward = Passage::through_nothing(job);
  Passage backward = forward;
#pragma unroll
  for (int i = 0; i < kStretch; ++i) {
    forward = forward.then(through(i));
    backward = backward.then(through(kStretch - 1 - i));
  }
  forwards[index] = forward;
  backwards[index] = backward;
}

/// Returns the lead that enters the stretch at `own`, from the `count` that lie `step` apart before
/// it.
__device__ std::int16_t entering_lead(const RunsJob& job, const Passage* own, int step, int count) {
  Passage all = Passage::through_nothing(job);
  for (; count > 0 && !all.forgets(); --count) all = (own -= step)->then(all);
  return all(job.first_lead());
}

__global__ void __launch_bounds__(kThreads)
    label_runs(const __grid_constant__ RunsJob job, const Lines stretches, const Passage* forwards,
               const Passage* backwards) {
  const std::int64_t index = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (index >= stretches.plane.samples()) return;
  const Stretch own(job, stretches, index);
  if (own.unmasked == 0) return;

  std::int16_t before[kStretch];
  std::int16_t lead = entering_lead(job, forwards + index, stretches.step(), own.place());
#pragma unroll
  for (int i = 0; i < kStretch; ++i) {
    before[i] = lead;
    lead = job.advance(lead, own.evidence[i]);
  }
  lead = entering_lead(job, backwards + index, -stretches.step(),
                       stretches.length() - 1 - own.place());
#pragma unroll
  for (int i = kStretch - 1; i >= 0; --i) {
    if (before[i] + own.evidence[i] + lead > 0 && (own.unmasked >> i & 1) != 0)
      job.mask[own.sample(i)] = kLabelled;
    lead = job.advance(lead, own.evidence[i]);
  }
}

}  // namespace

void launch(const Context& context, const RunsJob& job) {
  Lines stretches = job.lines;
  int& length = stretches.are_rows ? stretches.plane.shape.cols : stretches.plane.shape.rows;
  length = divide_up(length, kStretch);
  const std::int64_t count = stretches.plane.samples();
  const auto passages = context.memory.allocate<Passage>(2 * count);
  Passage* const forwards = passages.get();
  Passage* const backwards = forwards + count;
  const auto blocks = static_cast<unsigned>(divide_up<std::int64_t>(count, kThreads));
  sum_up_stretches<<<blocks, kThreads, 0, context.stream>>>(job, stretches, forwards, backwards);
  label_runs<<<blocks, kThreads, 0, context.stream>>>(job, stretches, forwards, backwards);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
