#include <algorithm>

#include "core/wide.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

RFISCOPE_WIDE void add_scaled(const float* from, int count, float weight, float* to) {
#pragma omp simd
  for (int i = 0; i < count; ++i) to[i] += weight * from[i];
}

}  // namespace

void run(const NoiseJob& job) {
#pragma omp parallel for collapse(2) if (job.images * job.per_image >= kWorthSharing)
  for (int image = 0; image < job.images; ++image) {
    for (std::int64_t i = 0; i < job.per_image; ++i) {
      job.target[image * job.per_image + i] = job.generators[image].noise_at(i);
    }
  }
}

void run(const SmoothJob& job) {
  constexpr int kRun = 1024;
  const int size = job.block_size();
  const std::int64_t blocks = job.images * job.blocks_per_image;
#pragma omp parallel for collapse(2) if (blocks * size >= kWorthSharing)
  for (std::int64_t block = 0; block < blocks; ++block) {
    for (int first = 0; first < size; first += kRun) {
      const Span part = Span{first, kRun}.within({0, size});
      const float* weights = job.weights_of(block);
      const float* source = job.source + block * size;
      float* target = job.target + block * size;
      std::fill_n(target + first, part.count, 0);
      for (int tap = -job.radius; tap <= job.radius; ++tap) {
        const int offset = tap * job.stride;
        const Span reached = part.within({-offset, size});
        add_scaled(source + reached.first + offset, reached.count, weights[tap],
                   target + reached.first);
      }
    }
  }
}

}  // namespace rfiscope::cpu
