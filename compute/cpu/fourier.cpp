#include <omp.h>

#include <algorithm>

#include "core/wide.h"
#include "cpu/fourier_plan.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

// Neighbouring lines share cache lines when the stride is not 1.
constexpr int kMostLines = 16;
constexpr std::int64_t kMostScratchFloats = 1 << 20;
// In floats. Every line must be aligned as the one that was planned for.
constexpr std::int64_t kAlignment = 16;

RFISCOPE_WIDE void scale_run(const float* from, int floats, float scale, float* to) {
  for (int i = 0; i < floats; ++i) to[i] = lanes::saturate(from[i] * scale);
}

/// One thread's room for some lines, before and after their transform.
class Lines {
 public:
  Lines(const FourierJob& job, float* scratch, int most)
      : job_(job), pitch_(pitch_for(job)), packed_(scratch), spare_(scratch + most * pitch_) {}

  /// Not a power of two, which would put all the lines in one set of the cache.
  static std::int64_t pitch_for(const FourierJob& job) {
    return round_up(2 * std::int64_t{job.length}, kAlignment) + kAlignment;
  }

  void transform(const FourierPlan& plan, std::int64_t first, int count) {
    job_.kind == FourierKind::r2c ? pack<1>(first, count) : pack<2>(first, count);
    for (int line = 0; line < count; ++line) {
      results_[line] = plan.transform(packed_ + line * pitch_, spare_ + line * pitch_);
    }
    job_.kind == FourierKind::c2r ? unpack<1>(first, count) : unpack<2>(first, count);
  }

 private:
  struct Run {
    int index;
    int sample;
    int count;
  };

  /// Element i of a line is the sample i + roll, wrapped around.
  static std::array<Run, 2> runs_of(int length, int roll) {
    return {{{0, roll, length - roll}, {length - roll, 0, roll}}};
  }

  /// For a line in one piece whose samples are all valid and need no more than scaling.
  bool is_plain(std::int64_t start) const {
    if (job_.stride != 1 || job_.taper != nullptr) return false;
    if (job_.source.layout.complex != (job_.kind != FourierKind::r2c)) return false;
    Mark any = 0;
    const Mark* marks = job_.source.marks;
    for (int i = 0, end = marks != nullptr ? job_.inputs() : 0; i < end; ++i)
      any |= marks[start + i];
    return any < kInvalid;
  }

  template <int kParts>
  void pack(std::int64_t first, int count) {
    const FourierJob job = job_;  // Which the stores cannot alias.
    std::array<std::int64_t, kMostLines> starts{};
    std::array<bool, kMostLines> alive{};
    for (int line = 0; line < count; ++line)
      starts[line] = job.start_of(first + line, job.inputs());
    if (count == 1 && is_plain(starts[0])) {
      for (const auto [index, sample, length] : runs_of(job.inputs(), job.input_roll)) {
        scale_run(job.source.values + (starts[0] + sample) * kParts, length * kParts, job.headroom,
                  packed_ + std::int64_t{index} * kParts);
      }
      alive_[0] = true;
      return;
    }
    for (int index = 0; index < job.inputs(); ++index) {
      for (int line = 0; line < count; ++line) {
        const Parts<2> value = job.packed(starts[line], index, alive[line]);
        std::copy_n(value.begin(), kParts, packed_ + line * pitch_ + std::int64_t{index} * kParts);
      }
    }
    alive_ = alive;
  }

  template <int kParts>
  void unpack(std::int64_t first, int count) const {
    const FourierJob job = job_;
    const float scale = job.gain / job.headroom;
    std::array<std::int64_t, kMostLines> starts{};
    for (int line = 0; line < count; ++line)
      starts[line] = job.start_of(first + line, job.outputs());
    if (job.stride == 1) {
      for (const auto [index, sample, length] : runs_of(job.outputs(), job.output_roll)) {
        scale_run(results_[0] + std::int64_t{index} * kParts, length * kParts, scale,
                  job.target.values + (starts[0] + sample) * kParts);
      }
      if (job.target.marks != nullptr) {
        std::fill_n(job.target.marks + starts[0], job.outputs(), alive_[0] ? 0 : kInvalid);
      }
      return;
    }
    for (int index = 0; index < job.outputs(); ++index) {
      for (int line = 0; line < count; ++line) {
        const auto* result = reinterpret_cast<const Parts<kParts>*>(results_[line]);
        job.unpack(starts[line], index, result[index], scale, alive_[line]);
      }
    }
  }

  const FourierJob& job_;
  std::int64_t pitch_;
  float* packed_;
  float* spare_;
  std::array<const float*, kMostLines> results_{};
  std::array<bool, kMostLines> alive_{};
};

}  // namespace

void run(const FourierJob& job, Backend& memory) {
  const std::int64_t pitch = Lines::pitch_for(job);
  const auto together = static_cast<int>(
      job.stride == 1 ? 1 : std::clamp<std::int64_t>(kMostScratchFloats / pitch, 1, kMostLines));
  const std::int64_t groups = divide_up<std::int64_t>(job.lines, together);
  const bool shares = job.lines * job.length >= kWorthSharing;
  const auto threads =
      static_cast<int>(std::min<std::int64_t>(groups, shares ? omp_get_max_threads() : 1));
  const std::int64_t own_floats = 2 * pitch * together;
  const Buffer<float> scratch = memory.allocate<float>(threads * own_floats);
  const auto plan = FourierPlan::of(job, scratch.get(), scratch.get() + pitch);
#pragma omp parallel num_threads(threads)
  {
    Lines lines(job, scratch.get() + omp_get_thread_num() * own_floats, together);
#pragma omp for schedule(guided)
    for (std::int64_t first = 0; first < job.lines; first += together) {
      lines.transform(*plan, first,
                      static_cast<int>(std::min<std::int64_t>(together, job.lines - first)));
    }
  }
}

}  // namespace rfiscope::cpu
