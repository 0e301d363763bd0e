#include "io/transpose.h"

#include <algorithm>
#include <cstring>

namespace rfiscope {
namespace {

constexpr int kTile = 16;

template <std::size_t kBytes>
void transpose_plane(const void* source, Shape shape, void* target) {
  const auto* from = static_cast<const std::byte*>(source);
  auto* to = static_cast<std::byte*>(target);
#pragma omp parallel for if (shape.samples() > 65536)
  for (int left = 0; left < shape.cols; left += kTile) {
    const int right = std::min(left + kTile, shape.cols);
    for (int top = 0; top < shape.rows; top += kTile) {
      const int bottom = std::min(top + kTile, shape.rows);
      for (int col = left; col < right; ++col) {
        for (int row = top; row < bottom; ++row) {
          std::memcpy(to + shape.transposed().offset({col, row}) * kBytes,
                      from + shape.offset({row, col}) * kBytes, kBytes);
        }
      }
    }
  }
}

}  // namespace

void transpose_each(std::span<Image> images) {
  Image spare;  // Each image leaves its memory to the next, whose pages are then mapped already.
  for (Image& image : images) {
    const Shape shape = image.layout.shape;
    spare.layout = {shape.transposed(), 1, image.layout.complex};
    spare.values.resize(image.values.size());
    spare.marks.resize(image.marks.size());
    (image.layout.complex ? transpose_plane<8> : transpose_plane<4>)(image.values.data(), shape,
                                                                     spare.values.data());
    transpose_plane<1>(image.marks.data(), shape, spare.marks.data());
    std::swap(image, spare);
  }
}

}  // namespace rfiscope
