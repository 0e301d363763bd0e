#include "cuda/fourier_direct.h"
#include "cuda/fourier_plans.h"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kDirectThreads = 256;
constexpr int kLinesPerThread = 16;
// A warp checks a line, so longer ones would leave most of the GPU idle.
constexpr int kLongestDirect = 1 << 16;

/// Moves the first `roll` bins of each line up from the next line. `saved` has a copy of those bins
/// for every kLinesPerThread-th line, because another thread overwrites them.
__global__ void __launch_bounds__(kDirectThreads)
    lift_wrapped_bins(float2* bins, const float2* saved, std::int64_t lines, unsigned length,
                      unsigned roll) {
  const unsigned thread = blockIdx.x * kDirectThreads + threadIdx.x;
  const std::int64_t first = std::int64_t{thread / roll} * kLinesPerThread;
  bins += first * length + thread % roll;
  float2 moved[kLinesPerThread];
#pragma unroll
  for (int i = 0; i < kLinesPerThread; ++i) {
    if (first + i < lines)
      moved[i] = i + 1 < kLinesPerThread ? bins[(i + 1) * length] : saved[thread];
  }
#pragma unroll
  for (int i = 0; i < kLinesPerThread; ++i) {
    if (first + i < lines) bins[i * length] = moved[i];
  }
}

/// Shifts the output by writing it `roll` bins late. Each line's end then spills into the next
/// line, but moving it back takes half the traffic of a full shift.
void transform_rolled(const Context& context, const FourierJob& job, std::int64_t lines) {
  auto* bins = reinterpret_cast<float2*>(job.target.values);
  const int roll = job.output_roll;
  FourierPlans::shared().transform(context, job, lines, job.source.values, bins + roll);
  if (roll == 0) return;
  const std::int64_t runs = divide_up<std::int64_t>(lines, kLinesPerThread);
  const Buffer<float2> saved = context.memory.allocate<float2>(runs * roll);
  const std::size_t apart = std::size_t{kLinesPerThread} * job.length;
  check(cudaMemcpy2DAsync(saved.get(), roll * sizeof(float2), bins + apart, apart * sizeof(float2),
                          roll * sizeof(float2), lines / kLinesPerThread, cudaMemcpyDeviceToDevice,
                          context.stream));
  lift_wrapped_bins<<<divide_up<std::int64_t>(runs * roll, kDirectThreads), kDirectThreads, 0,
                      context.stream>>>(bins, saved.get(), lines, job.length, roll);
  check(cudaGetLastError());
}

/// Writes the masks. Sets `failed` if a sum overflowed, or included a nonzero invalid sample.
__global__ void __launch_bounds__(kDirectThreads)
    mask_and_check_lines(const __grid_constant__ FourierJob job, std::int64_t lines, int* failed) {
  const std::int64_t line =
      std::int64_t{blockIdx.x} * (kDirectThreads / kWarp) + threadIdx.x / kWarp;
  if (line >= lines) return;
  const std::int64_t first = line * job.length;
  const auto* inputs = reinterpret_cast<const float2*>(job.source.values) + first;
  const auto* outputs = reinterpret_cast<const float2*>(job.target.values) + first;
  const MaskBits* masks = job.source.masks + first;
  const auto lane = static_cast<int>(threadIdx.x % kWarp);
  bool sound = true;
  unsigned in_any = 0;
  unsigned in_all = kInvalid;
#pragma unroll 8
  for (int i = lane; i < job.length; i += kWarp) {
    const float2 output = outputs[i];
    sound &= isfinite(output.x) & isfinite(output.y);
    in_any |= masks[i];
    in_all &= masks[i];
  }
  const bool dead = __all_sync(kAllLanes, in_all != 0);
  for (int i = lane; i < job.length; i += kWarp) {
    if (in_any >= kInvalid && masks[i] >= kInvalid) sound &= inputs[i].x == 0 && inputs[i].y == 0;
    job.target.masks[first + i] = dead ? kInvalid : 0;
  }
  if (!sound) *failed = 1;
}

}  // namespace

std::int64_t transform_directly(const Context& context, const FourierJob& job) {
  const bool plain = job.kind == FourierKind::c2c && job.source.layout.complex && job.stride == 1 &&
                     job.left_out == kInvalid && job.taper == nullptr && job.input_roll == 0 &&
                     job.scale * job.headroom == 1;
  if (!plain || job.length > kLongestDirect || job.lines < 2 * kLinesPerThread) return 0;
  // A rolled last line would spill beyond the buffer, so it is left to the general path.
  const std::int64_t lines = job.output_roll > 0 ? job.lines - 1 : job.lines;
  transform_rolled(context, job, lines);
  if (job.source.masks == nullptr) return lines;

  const auto failed = context.memory.allocate_zeros<int>(1);
  mask_and_check_lines<<<divide_up<std::int64_t>(lines, kDirectThreads / kWarp), kDirectThreads, 0,
                         context.stream>>>(job, lines, failed.get());
  check(cudaGetLastError());
  return context.memory.download(failed, 1).front() != 0 ? 0 : lines;
}

}  // namespace rfiscope::cuda
