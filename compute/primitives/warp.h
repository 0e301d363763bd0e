// The job that resamples images or cubes through affine maps and elastic deformations.

#pragma once

#include <cstdint>

#include "primitives/source.h"

namespace rfiscope {

/// One input coordinate as an affine function of the output position, in 32.32 fixed point.
/// Integers are exact at any index, fast on GPUs with slow doubles, and make both back ends choose
/// the same nearest sample.
struct FixedCoordinate {
  static constexpr std::int64_t kOne = std::int64_t{1} << 32U;

  std::int64_t origin = 0;
  std::int64_t per_slice = 0;
  std::int64_t per_row = 0;
  std::int64_t per_col = 0;

  RFISCOPE_SHARED std::int64_t at(int slice, Point p) const {
    return origin + per_slice * slice + per_row * p.row + per_col * p.col;
  }
  RFISCOPE_SHARED static std::int64_t of(float q) { return static_cast<std::int64_t>(q * 0x1p32F); }
  RFISCOPE_SHARED static int floor(std::int64_t q) { return static_cast<int>(q >> 32U); }
  RFISCOPE_SHARED static int nearest(std::int64_t q) { return floor(q + kOne / 2); }
  RFISCOPE_SHARED static float fraction(std::int64_t q) {
    return static_cast<float>(static_cast<std::uint32_t>(q)) * 0x1p-32F;
  }
};

using FixedMap = std::array<FixedCoordinate, 3>;
using FixedPoint = std::array<std::int64_t, 3>;

/// One elastic deformation. A position is the exact result of the affine steps alone, plus a
/// displacement that is small enough for a float.
struct ElasticStep {
  FixedMap position;
  Triple grid{};
  const float* field = nullptr;  ///< (axis, slice, row, column), with no slice axis in 2-D.
  float alpha = 0;
  /// The matrix by which the affine steps between the previous ElasticStep and this map a
  /// displacement.
  std::array<std::array<float, 3>, 3> onward{};

  template <int kFirstAxis>
  RFISCOPE_SHARED void displace(int slice, Point p, std::array<float, 3>& shift) const {
    Triple low{};
    Triple high{};
    std::array<float, 3> share{};
    for (int axis = kFirstAxis; axis < 3; ++axis) {
      const std::int64_t q = position[axis].at(slice, p) + FixedCoordinate::of(shift[axis]);
      low[axis] = fold_index(FixedCoordinate::floor(q), grid[axis], Boundary::edge);
      high[axis] = fold_index(FixedCoordinate::floor(q) + 1, grid[axis], Boundary::edge);
      share[axis] = FixedCoordinate::fraction(q);
    }
    std::array<float, 3> moved{};
    const std::int64_t area = std::int64_t{grid[kRowAxis]} * grid[kColAxis];
    for (int axis = kFirstAxis; axis < 3; ++axis) {
      const float* cube = field + (axis - kFirstAxis) * area * grid[kSliceAxis];
      float value = in_slice(cube + low[kSliceAxis] * area, low, high, share);
      if constexpr (kFirstAxis == kSliceAxis) {
        value = between(value, in_slice(cube + high[kSliceAxis] * area, low, high, share),
                        share[kSliceAxis]);
      }
      moved[axis] = shift[axis] + lanes::product(alpha, value);
    }
    for (int axis = kFirstAxis; axis < 3; ++axis) {
      shift[axis] = 0;
      for (int from = kFirstAxis; from < 3; ++from) {
        shift[axis] += lanes::product(onward[axis][from], moved[from]);
      }
    }
  }

  RFISCOPE_SHARED static float between(float a, float b, float t) {
    return a + lanes::product(t, b - a);
  }

 private:
  RFISCOPE_SHARED float in_slice(const float* values, const Triple& low, const Triple& high,
                                 const std::array<float, 3>& share) const {
    const float* top = values + std::int64_t{low[kRowAxis]} * grid[kColAxis];
    const float* bottom = values + std::int64_t{high[kRowAxis]} * grid[kColAxis];
    return between(between(top[low[kColAxis]], top[high[kColAxis]], share[kColAxis]),
                   between(bottom[low[kColAxis]], bottom[high[kColAxis]], share[kColAxis]),
                   share[kRowAxis]);
  }
};

/// How one output image reads its input.
struct Warp {
  FixedMap input;
  int image = 0;
};

struct Sampling {
  Boundary boundary = Boundary::constant;
  bool linear = false;
  float outside = 0;  ///< The value beyond a constant boundary.
};

/// Resamples each image once, through its own map. Masks follow the nearest sample.
struct WarpJob {
  Planes source;
  Sampling sampling;
  const Warp* warps = nullptr;
  /// `elastic_step_count` for each image, the last step first.
  const ElasticStep* elastic_steps = nullptr;
  int elastic_step_count = 0;
  /// The most input rows and columns that one diagonal output step crosses, in any image.
  std::array<double, 2> spread{};
  Planes target;

  template <int kParts, int kFirstAxis>
  RFISCOPE_SHARED void sample(int image, const Warp& warp, int slice, Point p) const {
    FixedPoint q{};
    for (int axis = kFirstAxis; axis < 3; ++axis) q[axis] = warp.input[axis].at(slice, p);
    if (elastic_step_count > 0) {
      std::array<float, 3> shift{};
      const ElasticStep* own = elastic_steps + std::int64_t{image} * elastic_step_count;
      for (int i = 0; i < elastic_step_count; ++i) own[i].displace<kFirstAxis>(slice, p, shift);
      for (int axis = kFirstAxis; axis < 3; ++axis) q[axis] += FixedCoordinate::of(shift[axis]);
    }

    const std::int64_t to = slice * target.layout.shape.samples() + target.layout.shape.offset(p);
    const std::int64_t nearest =
        offset(start_of<kFirstAxis>(FixedCoordinate::nearest(q[kSliceAxis])),
               {FixedCoordinate::nearest(q[kRowAxis]), FixedCoordinate::nearest(q[kColAxis])});
    if (target.masks != nullptr) {
      target.masks_of(image)[to] = nearest < 0 ? kInvalid : source.masks_of(warp.image)[nearest];
    }
    for (int plane = 0; plane < source.layout.planes; ++plane) {
      const Parts<kParts>* values = source.samples_of<kParts>(warp.image, plane);
      target.samples_of<kParts>(image, plane)[to] =
          sampling.linear ? interpolate<kParts, kFirstAxis>(values, q) : read(values, nearest);
    }
  }

  /// Returns the input sample that is nearest to `p` of an image without elastic steps. Beyond a
  /// constant boundary, its row or its column is negative.
  RFISCOPE_SHARED Point nearest_input(const Warp& warp, Point p) const {
    const Shape shape = source.layout.shape;
    return {fold_index(FixedCoordinate::nearest(warp.input[kRowAxis].at(0, p)), shape.rows,
                       sampling.boundary),
            fold_index(FixedCoordinate::nearest(warp.input[kColAxis].at(0, p)), shape.cols,
                       sampling.boundary)};
  }

  /// Returns the offset of `p` in the slice at `start`, or -1 beyond a constant boundary.
  RFISCOPE_SHARED std::int64_t offset(std::int64_t start, Point p) const {
    const Shape shape = source.layout.shape;
    p = {fold_index(p.row, shape.rows, sampling.boundary),
         fold_index(p.col, shape.cols, sampling.boundary)};
    return start < 0 || p.row < 0 || p.col < 0 ? -1 : start + shape.offset(p);
  }

  template <int kParts>
  RFISCOPE_SHARED Parts<kParts> read(const Parts<kParts>* values, std::int64_t at) const {
    return at < 0 ? Parts<kParts>{{sampling.outside}} : values[at];
  }

  /// Interpolates in the 2 x 2 samples that start at `corner`, whose rows lie `pitch` apart.
  template <int kParts>
  RFISCOPE_SHARED static Parts<kParts> bilinear(const Parts<kParts>* corner, int pitch,
                                                std::int64_t row, std::int64_t col) {
    const float across = FixedCoordinate::fraction(col);
    return saturated(mix(mix(corner[0], corner[1], across),
                         mix(corner[pitch], corner[pitch + 1], across),
                         FixedCoordinate::fraction(row)));
  }

 private:
  template <int kFirstAxis>
  RFISCOPE_SHARED std::int64_t start_of(int slice) const {
    if constexpr (kFirstAxis == kRowAxis) return 0;
    return fold_index(slice, source.layout.depth, sampling.boundary) *
           source.layout.shape.samples();
  }

  template <int kParts>
  RFISCOPE_SHARED Parts<kParts> in_slice(const Parts<kParts>* values, std::int64_t start,
                                         const FixedPoint& q) const {
    const Shape shape = source.layout.shape;
    const Point p{FixedCoordinate::floor(q[kRowAxis]), FixedCoordinate::floor(q[kColAxis])};
    if (start >= 0 && Shape{shape.rows - 1, shape.cols - 1}.contains(p)) {
      return bilinear(values + start + shape.offset(p), shape.cols, q[kRowAxis], q[kColAxis]);
    }
    const std::array around{read(values, offset(start, p)),
                            read(values, offset(start, {p.row, p.col + 1})),
                            read(values, offset(start, {p.row + 1, p.col})),
                            read(values, offset(start, {p.row + 1, p.col + 1}))};
    return bilinear(around.data(), 2, q[kRowAxis], q[kColAxis]);
  }

  template <int kParts, int kFirstAxis>
  RFISCOPE_SHARED Parts<kParts> interpolate(const Parts<kParts>* values,
                                            const FixedPoint& q) const {
    const int slice = FixedCoordinate::floor(q[kSliceAxis]);
    const Parts<kParts> near = in_slice(values, start_of<kFirstAxis>(slice), q);
    if constexpr (kFirstAxis == kRowAxis) return near;
    return saturated(mix(near, in_slice(values, start_of<kFirstAxis>(slice + 1), q),
                         FixedCoordinate::fraction(q[kSliceAxis])));
  }
};

}  // namespace rfiscope
