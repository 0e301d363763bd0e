// Converts images to the bytes that a dataset stores, and computes their statistics.

#pragma once

#include "dataset/store.h"

namespace rfiscope {

/// Encoded images, labels and valid planes, with a record for each image.
struct Encoded {
  std::array<Buffer<std::byte>, 3> arrays;  ///< Compressed images do not fill their pitch.
  std::array<std::int64_t, 3> pitches{};    ///< Bytes from one image to the next.
  std::int64_t capacity = 0;
  /// Set in place of the first of `arrays`, if the images are stored just as the batch has them.
  Buffer<float> shared_images;
  std::vector<Record> records;

  const std::byte* bytes_of(int array, std::int64_t image) const {
    const std::byte* first = array == kImages && shared_images
                                 ? reinterpret_cast<const std::byte*>(shared_images.get())
                                 : arrays.at(array).get();
    return first + image * pitches.at(array);
  }
};

/// Encodes the listed images of a batch in host memory, on all threads. Reuses `target`'s buffers.
void encode(const DatasetHeader& header, const DatasetHeader::Part& part, const Batch& batch,
            std::span<const int> images, Encoded& target);

}  // namespace rfiscope
