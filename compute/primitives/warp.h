#pragma once

#include <cstdint>

#include "primitives/source.h"

namespace rfiscope {

/// One input coordinate as a function of the output position, with 32 bits after the point.
/// Integers are exact at any index, quick on cards that are slow in double, and make both back
/// ends choose the same neighbour.
struct FixedCoordinate {
  static constexpr std::int64_t kOne = std::int64_t{1} << 32U;

  std::int64_t origin = 0;
  std::int64_t per_row = 0;
  std::int64_t per_col = 0;

  RFISCOPE_SHARED std::int64_t at(Point p) const {
    return origin + per_row * p.row + per_col * p.col;
  }
  RFISCOPE_SHARED static int floor(std::int64_t q) { return static_cast<int>(q >> 32U); }
  RFISCOPE_SHARED static int nearest(std::int64_t q) { return floor(q + kOne / 2); }
  RFISCOPE_SHARED static float fraction(std::int64_t q) {
    return static_cast<float>(static_cast<std::uint32_t>(q)) * 0x1p-32F;
  }
};

struct Warp {
  FixedCoordinate row;
  FixedCoordinate col;
  Boundary boundary = Boundary::constant;
  bool linear = false;
  float outside = 0;  ///< The value beyond a constant boundary.
};

/// Samples each image once, through an affine map. Marks follow the nearest sample.
struct WarpJob {
  Planes source;
  Warp warp;
  Planes target;

  template <int kParts>
  RFISCOPE_SHARED void sample(int image, Point p) const {
    const std::int64_t row = warp.row.at(p);
    const std::int64_t col = warp.col.at(p);
    const std::int64_t to = target.layout.shape.offset(p);
    const std::int64_t nearest =
        offset(FixedCoordinate::nearest(row), FixedCoordinate::nearest(col));
    target.marks_of(image)[to] = nearest < 0 ? kInvalid : source.marks_of(image)[nearest];

    for (int plane = 0; plane < source.layout.planes; ++plane) {
      const float* values = source.plane(image, plane);
      const Parts<kParts> value =
          warp.linear ? interpolate<kParts>(values, row, col) : read<kParts>(values, nearest);
      reinterpret_cast<Parts<kParts>*>(target.plane(image, plane))[to] = value;
    }
  }

 private:
  template <int kParts>
  struct alignas(4 * kParts) Parts : std::array<float, kParts> {};

  RFISCOPE_SHARED std::int64_t offset(int row, int col) const {
    const Shape shape = source.layout.shape;
    const Point p{fold_index(row, shape.rows, warp.boundary),
                  fold_index(col, shape.cols, warp.boundary)};
    return p.row < 0 || p.col < 0 ? -1 : shape.offset(p);
  }

  template <int kParts>
  RFISCOPE_SHARED Parts<kParts> read(const float* values, std::int64_t at) const {
    if (at < 0) return {{warp.outside}};
    return reinterpret_cast<const Parts<kParts>*>(values)[at];
  }

  template <int kParts>
  RFISCOPE_SHARED Parts<kParts> interpolate(const float* values, std::int64_t row,
                                            std::int64_t col) const {
    const int top = FixedCoordinate::floor(row);
    const int left = FixedCoordinate::floor(col);
    const float down = FixedCoordinate::fraction(row);
    const float across = FixedCoordinate::fraction(col);
    const auto a = read<kParts>(values, offset(top, left));
    const auto b = read<kParts>(values, offset(top, left + 1));
    const auto c = read<kParts>(values, offset(top + 1, left));
    const auto d = read<kParts>(values, offset(top + 1, left + 1));
    Parts<kParts> mixed{};
    for (int i = 0; i < kParts; ++i) {
      mixed[i] = mix(mix(a[i], b[i], across), mix(c[i], d[i], across), down);
    }
    return mixed;
  }

  /// Not a + t (b - a), whose difference can overflow.
  RFISCOPE_SHARED static float mix(float a, float b, float t) {
    return lanes::saturate((1 - t) * a + t * b);
  }
};

}  // namespace rfiscope
