// Reads and writes quads: four adjacent samples of a row, which a thread moves 16 bytes at a time.
//
// Rows of an odd width have no aligned quads. There a quad is spread: its samples lie a warp apart,
// so that the warp's threads together still move adjacent samples. `kStep` is 1 or kWarp.

#pragma once

#include <climits>
#include <cstdint>

#include "primitives/source.h"

namespace rfiscope::cuda {

inline constexpr int kQuad = 4;
inline constexpr int kWarp = 32;  // Unlike warpSize, known to the compiler.
inline constexpr unsigned kAllLanes = 0xFFFFFFFF;
inline constexpr std::uint32_t kEveryByte = 0x01010101;

template <class T>
struct alignas(kQuad * sizeof(T)) Quad {
  T at[kQuad];
};

struct SampleQuad {
  float re[kQuad];
  float im[kQuad];
  std::uint32_t masks;

  __device__ MaskBits mask_bits(int i) const { return masks >> (8 * i); }
  __device__ bool invalid(int i) const { return (masks & (kInvalid << (8 * i))) != 0; }
};

__device__ inline int thread_in_block() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

__device__ inline int threads_in_block() {
  return static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
}

__device__ inline bool aligned(const void* address, unsigned bytes) {
  return (reinterpret_cast<std::uintptr_t>(address) & (bytes - 1)) == 0;
}

/// Writes the elements of a quad that fall within the `room` after `target`.
template <class T, int kStep = 1>
__device__ __forceinline__ void store(T* target, const Quad<T>& quad, int room) {
  if (kStep == 1 && room >= kQuad && aligned(target, sizeof quad)) {
    *reinterpret_cast<Quad<T>*>(target) = quad;
    return;
  }
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    if (i * kStep < room) target[i * kStep] = quad.at[i];
  }
}

/// Reads one image of a Source, working out its addresses and strides only once.
class ImageReader {
 public:
  __device__ ImageReader(const Source& source, int image, int plane = 0)
      : source_(source), image_(image), plane_(plane) {
    const ImageWindow window = source.window(image);
    const Shape whole = source.stored.layout.shape;
    const Point first = window.locate({0, 0}, source.shape);
    const Point last = window.locate({source.shape.rows - 1, source.shape.cols - 1}, source.shape);
    const std::int64_t start = whole.offset(first);
    values_ = source.stored.plane(window.image, plane) + start * source.stored.parts();
    masks_ = source.stored.masks_of(window.image) + start;
    down_ = static_cast<int>(whole.offset(window.locate({1, 0}, source.shape)) - start);
    across_ = static_cast<int>(whole.offset(window.locate({0, 1}, source.shape)) - start);
    inside_ = whole.contains(first) && whole.contains(last);
    packed_ = across_ == 1 && down_ % kQuad == 0 && aligned(values_, 16) && aligned(masks_, 4);
    stored_image_ = window.image;
  }

  /// Loads the quad at `p` and those below it. Samples beyond the image are invalid.
  template <int kStep = 1, int kRows>
  __device__ __forceinline__ void load(Point p, SampleQuad (&quads)[kRows]) const {
    const bool has_rows = inside_ && p.row + kRows <= source_.shape.rows;
    const int room = source_.shape.cols - p.col;
    const bool packed = kStep == 1 && has_rows && room >= kQuad && packed_ && p.col % kQuad == 0;
    if (packed && source_.stored.layout.complex) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const std::int64_t offset = (p.row + row) * down_ + p.col;
        const float4 a = __ldg(reinterpret_cast<const float4*>(values_ + 2 * offset));
        const float4 b = __ldg(reinterpret_cast<const float4*>(values_ + 2 * offset) + 1);
        quads[row] = {{a.x, a.z, b.x, b.z}, {a.y, a.w, b.y, b.w}, masks_at(offset)};
      }
    } else if (packed) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const std::int64_t offset = (p.row + row) * down_ + p.col;
        const float4 a = __ldg(reinterpret_cast<const float4*>(values_ + offset));
        quads[row] = {{a.x, a.y, a.z, a.w}, {}, masks_at(offset)};
      }
    } else {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const Point start{p.row + row, p.col};
        quads[row] = has_rows ? load_strided<kStep>(start) : load_one_by_one<kStep>(start);
      }
    }
    if (has_rows && source_.filter.active()) {
#pragma unroll
      for (SampleQuad& quad : quads) filter(quad);
    }
    if (room > (kQuad - 1) * kStep) return;
#pragma unroll
    for (SampleQuad& quad : quads)
      quad.masks |= kInvalid * kEveryByte << (8 * divide_up(room, kStep));
  }

  /// Asks the cache for samples that this thread will load soon, so that they arrive while it
  /// computes. `p` must be in one of the image's rows.
  __device__ __forceinline__ void prefetch(Point p) const {
    if (!inside_ || p.col >= source_.shape.cols) return;
    const int offset = p.row * down_ + p.col * across_;
    const float* value = values_ + offset * std::int64_t{source_.stored.parts()};
    asm volatile("prefetch.global.L2 [%0];" ::"l"(value));
    asm volatile("prefetch.global.L2 [%0];" ::"l"(masks_ + offset));
  }

  /// Loads only the masks of the quad at `p` and of those below it. Returns false if it cannot.
  template <int kRows>
  __device__ __forceinline__ bool load_masks(Point p, std::uint32_t (&masks)[kRows]) const {
    if (!inside_ || !packed_ || source_.filter.active() || p.row + kRows > source_.shape.rows ||
        p.col + kQuad > source_.shape.cols)
      return false;
#pragma unroll
    for (int row = 0; row < kRows; ++row) masks[row] = masks_at((p.row + row) * down_ + p.col);
    return true;
  }

  /// Returns the real part of a sample whose mask `load_masks` has given.
  __device__ __forceinline__ float real_part(Point p) const {
    return __ldg(values_ + (p.row * down_ + p.col) * std::int64_t{source_.stored.parts()});
  }

  __device__ __forceinline__ MaskBits fetch_mask(Point p) const {
    const bool plain = inside_ && !source_.filter.active() && source_.shape.contains(p);
    return plain ? __ldg(masks_ + p.row * down_ + p.col * across_) : fetch(p).mask_bits;
  }

  __device__ __forceinline__ SampleQuad load(Point p) const {
    SampleQuad quads[1];
    load(p, quads);
    return quads[0];
  }

  __device__ __forceinline__ Sample fetch(Point p) const {
    if (!source_.shape.contains(p)) return {};
    if (!inside_) return source_.fetch(source_.window(image_), p, plane_);
    const std::int64_t offset = p.row * down_ + p.col * across_;
    const Sample sample = source_.stored.layout.complex
                              ? Sample{values_[2 * offset], values_[2 * offset + 1], masks_[offset]}
                              : Sample{values_[offset], 0, masks_[offset]};
    return source_.filter(sample);
  }

  /// `first_operand`, if given, replaces that of the first operation.
  template <int kCount>
  __device__ __forceinline__ void apply_operations(lanes::Polar<float> (&samples)[kCount],
                                                   const float* first_operand = nullptr) const {
#pragma unroll 1
    for (int op = 0; op < source_.op_count; ++op) {
      using Kind = AmplitudeOp::Kind;
      const float operand = op == 0 && first_operand != nullptr
                                ? *first_operand
                                : source_.operand(op, image_, {stored_image_, {}, 0});
      const auto apply_to_all = [&](Kind kind) {
#pragma unroll
        for (lanes::Polar<float>& z : samples) lanes::apply(kind, operand, z);
      };
      // The usual operations get bodies that choose once for all the samples.
      const Kind kind = source_.ops[op].kind;
      if (kind == Kind::divide) {
        apply_to_all(Kind::divide);
      } else if (kind == Kind::sqrt) {
        apply_to_all(Kind::sqrt);
      } else {
        apply_to_all(kind);
      }
    }
  }

  /// Takes stored samples through the source's amplitude operations.
  __device__ __forceinline__ void transform(const SampleQuad& quad,
                                            lanes::Polar<float> (&samples)[kQuad]) const {
    to_polar(quad.re, quad.im, samples);
    apply_operations(samples);
  }

  template <int kCount>
  __device__ __forceinline__ void to_polar(const float (&re)[kCount], const float (&im)[kCount],
                                           lanes::Polar<float> (&samples)[kCount]) const {
    if (!source_.stored.layout.complex) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) samples[i] = lanes::polar_of_real(re[i]);
      return;
    }
    // polar_of_complex rarely needs to scale, and otherwise this gives the same in half the time.
    float least = FLT_MAX;
    float most = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const float power = fmaf(re[i], re[i], im[i] * im[i]);
      least = fminf(least, power);
      most = fmaxf(most, power);
      samples[i] = {lanes::sqrt_of_ordinary(power), re[i], im[i]};
    }
    if (least > 0x1p-98F && most < 0x1p100F) return;
#pragma unroll
    for (int i = 0; i < kCount; ++i) samples[i] = lanes::polar_of_complex(re[i], im[i]);
  }

 private:
  /// Applies the SampleFilter. One sum shows cheaply that a quad is finite, as nearly all are.
  __device__ __forceinline__ void filter(SampleQuad& quad) const {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < kQuad; ++i) sum += quad.re[i] + quad.im[i];
    if (fabsf(sum) <= FLT_MAX && (quad.masks & source_.filter.suspect_bits() * kEveryByte) == 0)
      return;
    std::uint32_t masks = 0;
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      const Sample sample = source_.filter({quad.re[i], quad.im[i], quad.mask_bits(i)});
      quad.re[i] = sample.re;
      quad.im[i] = sample.im;
      masks |= std::uint32_t{sample.mask_bits} << (8 * i);
    }
    quad.masks = masks;
  }

  __device__ std::uint32_t masks_at(std::int64_t offset) const {
    return __ldg(reinterpret_cast<const std::uint32_t*>(masks_ + offset));
  }

  /// Repeats a row's last sample beyond its end, since a branch would slow every warp.
  template <int kStep>
  __device__ __forceinline__ SampleQuad load_strided(Point p) const {
    SampleQuad quad{};
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      const int offset = p.row * down_ + min(p.col + i * kStep, source_.shape.cols - 1) * across_;
      if (source_.stored.layout.complex) {
        const float2 value = __ldg(reinterpret_cast<const float2*>(values_) + offset);
        quad.re[i] = value.x;
        quad.im[i] = value.y;
      } else {
        quad.re[i] = __ldg(values_ + offset);
      }
      quad.masks |= std::uint32_t{__ldg(masks_ + offset)} << (8 * i);
    }
    return quad;
  }

  /// Handles edges and padding. Samples shift in from the end, since a variable index would move
  /// the quad out of registers, and unrolling would repeat a lot of code.
  template <int kStep>
  __device__ __forceinline__ SampleQuad load_one_by_one(Point p) const {
    SampleQuad quad{};
#pragma unroll 1
    for (int i = 0; i < kQuad; ++i) {
      const Sample next = fetch({p.row, p.col + i * kStep});
      quad = {{quad.re[1], quad.re[2], quad.re[3], next.re},
              {quad.im[1], quad.im[2], quad.im[3], next.im},
              quad.masks >> 8 | std::uint32_t{next.mask_bits} << 24};
    }
    return quad;
  }

  const Source& source_;
  const float* values_;
  const MaskBits* masks_;
  int down_;
  int across_;
  int image_;
  int stored_image_;
  int plane_;
  bool inside_;
  bool packed_;  ///< Whether every row is a run of aligned quads.
};

/// Divides each image's quads into runs, one for each thread block.
struct QuadRuns {
  int quads_per_row;
  int quads_per_image;
  int quads_per_run;
  int runs_per_image;

  QuadRuns(Shape shape, int run_length)
      : quads_per_row(divide_up(shape.cols, kQuad)),
        quads_per_image(quads_per_row * shape.rows),
        quads_per_run(run_length),
        runs_per_image(divide_up(quads_per_image, run_length)) {}

  __device__ int image(unsigned run = blockIdx.x) const { return run / runs_per_image; }
  __device__ int first_quad(unsigned run) const { return run % runs_per_image * quads_per_run; }

  /// Calls `visit(index in the image, first sample)` for this thread's quads of a run.
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit, unsigned run = blockIdx.x) const {
    const int first = first_quad(run);
    const int end = min(first + quads_per_run, quads_per_image);
    const int stride = static_cast<int>(blockDim.x);
    const Point step{stride / quads_per_row, stride % quads_per_row * kQuad};
    int quad = first + static_cast<int>(threadIdx.x);
    Point p{quad / quads_per_row, quad % quads_per_row * kQuad};
    for (; quad < end; quad += stride) {
      visit(quad, p);
      p = {p.row + step.row, p.col + step.col};
      if (p.col >= quads_per_row * kQuad) p = {p.row + 1, p.col - quads_per_row * kQuad};
    }
  }
};

}  // namespace rfiscope::cuda
