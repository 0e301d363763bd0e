// The jobs that read a source once and need no cooperation between threads.

#include "cuda/jobs.h"
#include "cuda/quad.cuh"

namespace rfiscope::cuda {
namespace {

constexpr int kRunThreads = 256;
constexpr int kRunLength = 4 * kRunThreads;

__global__ void __launch_bounds__(kRunThreads)
    gather(const __grid_constant__ GatherJob job, const QuadRuns runs) {
  const Planes& target = job.target;
  const Shape shape = job.source.shape;
  const int image = runs.image();
  const int plane = static_cast<int>(blockIdx.y);
  const ImageReader reader(job.source, image, plane);
  runs.for_each([&](int, Point p) {
    SampleQuad quad = reader.load(p);
    const Scaling scaling = job.standardization.planes[plane];
    if (job.source.op_count > 0) {
      lanes::Polar<float> samples[kQuad];
      reader.transform(quad, samples);
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        const auto [re, im] = lanes::cartesian(samples[i]);
        quad.re[i] = re;
        quad.im[i] = im;
      }
    }
#pragma unroll
    for (int i = 0; i < kQuad && job.standardization.active; ++i)
      quad.re[i] = lanes::standardized(quad.re[i], scaling, quad.invalid(i));
    const int count = shape.cols - p.col;
    float* values = target.plane(image, plane) + shape.offset(p) * target.parts();
    if (target.layout.complex) {
      store<float>(values, {quad.re[0], quad.im[0], quad.re[1], quad.im[1]}, 2 * count);
      store<float>(values + 4, {quad.re[2], quad.im[2], quad.re[3], quad.im[3]}, 2 * count - 4);
    } else {
      store<float>(values, {quad.re[0], quad.re[1], quad.re[2], quad.re[3]}, count);
    }
    if (plane == 0) {
      store<MaskBits>(target.masks_of(image) + shape.offset(p),
                      {quad.mask_bits(0), quad.mask_bits(1), quad.mask_bits(2), quad.mask_bits(3)},
                      count);
    }
  });
}

__global__ void __launch_bounds__(kRunThreads)
    flag_outliers(const __grid_constant__ OutlierJob job, const QuadRuns runs) {
  const Shape shape = job.source.shape;
  const int image = runs.image();
  const ImageReader reader(job.source, image);
  const float centre = job.centres[image];
  const float spread = job.spreads[image];
  runs.for_each([&](int, Point p) {
    const SampleQuad quad = reader.load(p);
    lanes::Polar<float> samples[kQuad];
    reader.transform(quad, samples);
    Quad<MaskBits> masks;
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      masks.at[i] = job.relabel(quad.mask_bits(i), samples[i].amplitude, centre, spread);
    }
    store(job.masks + image * shape.samples() + shape.offset(p), masks, shape.cols - p.col);
  });
}

}  // namespace

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, gather);
}

void launch(const Context& context, const GatherJob& job) {
  const QuadRuns runs(job.source.shape, kRunLength);
  const dim3 blocks(runs.runs_per_image * job.source.count, job.target.layout.planes);
  gather<<<blocks, kRunThreads, 0, context.stream>>>(job, runs);
  check(cudaGetLastError());
}

void launch(const Context& context, const OutlierJob& job) {
  const QuadRuns runs(job.source.shape, kRunLength);
  flag_outliers<<<runs.runs_per_image * job.source.count, kRunThreads, 0, context.stream>>>(job,
                                                                                            runs);
  check(cudaGetLastError());
}

}  // namespace rfiscope::cuda
