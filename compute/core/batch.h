#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/geometry.h"

namespace rfiscope {

// Each sample has one byte of marks. Sharing a byte saves every kernel a plane of traffic.
using Mark = std::uint8_t;
inline constexpr Mark kLabelled = 1;  ///< The sample is RFI.
inline constexpr Mark kInvalid = 2;   ///< The sample has no data; its value is still finite.

/// Shared ownership of an array in a back end's memory, which the host may be unable to read.
template <class T>
using Buffer = std::shared_ptr<T>;

/// The elements of `buffer` from `first` on, keeping the whole alive.
template <class T>
Buffer<T> tail(const Buffer<T>& buffer, std::int64_t first) {
  return buffer ? Buffer<T>(buffer, buffer.get() + first) : nullptr;
}

struct Layout {
  Shape shape;
  int planes = 1;
  bool complex = false;  ///< Complex images have one plane, with the two parts interleaved.

  RFISCOPE_SHARED std::int64_t floats() const { return shape.samples() * (complex ? 2 : planes); }
  std::int64_t bytes() const { return floats() * 4 + shape.samples(); }
  bool operator==(const Layout&) const = default;
};

/// Images of one layout: values as (image, plane, row, column), marks as (image, row, column).
/// Nothing writes to a batch once it is filled, so copies may share its buffers.
struct Batch {
  Layout layout;
  int count = 0;
  Buffer<float> values;
  Buffer<Mark> marks;

  Batch slice(int first, int images) const {
    return {layout, images, tail(values, first * layout.floats()),
            tail(marks, first * layout.shape.samples())};
  }
};

}  // namespace rfiscope
