#include "dataset/encoder.h"

#include <libdeflate.h>

#include <cfloat>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/half.h"
#include "core/host_memory.h"
#include "core/threads.h"
#include "core/wide.h"

namespace rfiscope {
namespace {

constexpr int kLanes = 16;

RFISCOPE_WIDE void split_masks(std::span<const MaskBits> masks, std::uint8_t* __restrict labels,
                               std::uint8_t* __restrict valid, Statistics& statistics) {
  int labelled = 0;
  int counted = 0;
  for (std::size_t i = 0; i < masks.size(); ++i) {
    labels[i] = masks[i] & kLabelled;
    labelled += masks[i] == kLabelled ? 1 : 0;
    counted += valid[i] = masks[i] < kInvalid ? 1 : 0;
  }
  statistics.labelled = labelled;
  statistics.valid = counted;
}

/// Sums the valid values and their squares. A fixed lane count makes all CPUs round alike.
RFISCOPE_WIDE std::array<double, 2> sums_of(const float* values, std::span<const MaskBits> masks) {
  std::array<double, kLanes> totals{};
  std::array<double, kLanes> squares{};
  const auto add = [&](std::size_t at, int lane) {
    const double value = values[at] * static_cast<float>(1 - (masks[at] >> 1U));
    totals[lane] += value;
    squares[lane] += value * value;
  };
  std::size_t first = 0;
  for (; first + kLanes <= masks.size(); first += kLanes) {
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) add(first + lane, lane);
  }
  for (; first < masks.size(); ++first) add(first, 0);
  return {std::accumulate(totals.begin(), totals.end(), 0.0),
          std::accumulate(squares.begin(), squares.end(), 0.0)};
}

RFISCOPE_WIDE void find_amplitudes(const float* __restrict parts, std::span<float> amplitudes) {
  for (std::size_t i = 0; i < amplitudes.size(); ++i) {
    const double power =
        double{parts[2 * i]} * parts[2 * i] + double{parts[2 * i + 1]} * parts[2 * i + 1];
    amplitudes[i] = static_cast<float>(std::min<double>(std::sqrt(power), FLT_MAX));
  }
}

/// `source` is `rows` by `cols`. Three rows, the usual number of channels, have a faster loop.
template <class T>
RFISCOPE_WIDE void transpose(const T* __restrict source, std::int64_t rows, std::int64_t cols,
                             T* __restrict target) {
  if (rows == 3) {
    for (std::int64_t col = 0; col < cols; ++col) {
      for (int row = 0; row < 3; ++row) target[3 * col + row] = source[row * cols + col];
    }
    return;
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t col = 0; col < cols; ++col)
      target[col * rows + row] = source[row * cols + col];
  }
}

/// Holds one thread's scratch buffers and compressor.
class Encoder {
 public:
  Encoder(const DatasetHeader& header, const DatasetHeader::Part& part)
      : header_(header), part_(part) {}

  /// Without a target for the image, only its masks are encoded.
  void encode(const Batch& image, const std::array<std::byte*, 3>& targets, Record& record) {
    const Layout& layout = image.layout;
    const std::span<const MaskBits> masks(image.masks.get(), layout.samples());
    std::span<const float> values(image.values.get(), layout.floats());
    split_masks(masks, reinterpret_cast<std::uint8_t*>(targets[kLabels]),
                reinterpret_cast<std::uint8_t*>(targets[kValid]), record.statistics);

    if (header_.storage.half) {
      record.statistics.beyond_half =
          std::ranges::any_of(values, [](float value) { return std::abs(value) > kGreatestHalf; });
      to_halves(values, reinterpret_cast<std::uint16_t*>(targets[kImages]));
      floats_.resize(values.size());
      to_floats(Element::float16, targets[kImages], std::ssize(values), floats_.data());
      values = floats_;
    } else if (header_.storage.format == Storage::Format::torch && layout.planes > 1) {
      transpose(values.data(), layout.planes, layout.samples(),
                reinterpret_cast<float*>(targets[kImages]));
    } else if (targets[kImages] != nullptr) {
      std::memcpy(targets[kImages], values.data(), values.size_bytes());
    }
    if (layout.complex) {
      floats_.resize(masks.size());
      find_amplitudes(values.data(), floats_);
      values = floats_;
    }
    for (int plane = 0; plane < layout.planes; ++plane) {
      const auto [total, squares] = sums_of(&values[plane * masks.size()], masks);
      record.statistics.totals.at(plane) = total;
      record.statistics.squares.at(plane) = squares;
    }

    for (const int array : {kImages, kLabels, kValid}) {
      const std::int64_t bytes = header_.bytes_per_image(part_, array);
      if (header_.storage.format == Storage::Format::torch)
        record.checksums.at(array) = libdeflate_crc32(0, targets.at(array), bytes);
      if (header_.storage.gzip)
        record.packed_bytes.at(array) =
            compress(targets.at(array), bytes, bytes_of(header_.element_of(part_, array)));
    }
  }

 private:
  /// Compresses in place, as HDF5's shuffle and deflate filters would. Returns the new size.
  std::int64_t compress(std::byte* bytes, std::int64_t count, int element_bytes) {
    if (!compressor_) compressor_.reset(libdeflate_alloc_compressor(1));
    if (!compressor_) throw std::bad_alloc();
    shuffled_.resize(count);
    for (int byte = 0; byte < element_bytes; ++byte) {
      std::byte* target = &shuffled_[byte * (count / element_bytes)];
      for (std::int64_t at = byte; at < count; at += element_bytes) *target++ = bytes[at];
    }
    return static_cast<std::int64_t>(
        libdeflate_zlib_compress(compressor_.get(), shuffled_.data(), count, bytes,
                                 libdeflate_zlib_compress_bound(nullptr, count)));
  }

  const DatasetHeader& header_;
  const DatasetHeader::Part& part_;
  std::vector<float> floats_;
  std::vector<std::byte> shuffled_;
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor_{
      nullptr, libdeflate_free_compressor};
};

}  // namespace

void encode(const DatasetHeader& header, const DatasetHeader::Part& part, const Batch& batch,
            std::span<const int> images, Encoded& target) {
  const std::int64_t count = std::ssize(images);
  std::array<std::int64_t, 3> pitches{};
  for (const int array : {kImages, kLabels, kValid}) {
    const std::int64_t bytes = header.bytes_per_image(part, array);
    pitches.at(array) = header.storage.gzip ? round_up<std::int64_t>(
                                                  libdeflate_zlib_compress_bound(nullptr, bytes), 8)
                                            : bytes;
  }
  if (pitches != target.pitches || count > target.capacity) {
    target = {.pitches = pitches, .capacity = count};
    for (const int array : {kImages, kLabels, kValid})
      target.arrays.at(array) = allocate_host(count * pitches.at(array));
  }
  target.records.assign(count, {});
  const Storage& storage = header.storage;
  const bool shares = !storage.half && !storage.gzip && storage.format != Storage::Format::torch &&
                      images.back() - images.front() + 1 == count;
  target.shared_images = shares ? batch.slice(images.front(), 1).values : nullptr;

  const auto make_encoder = [&] { return Encoder(header, part); };
  for_each_task(count, count > 1, make_encoder, [&](Encoder& encoder, std::int64_t i) {
    const auto room = [&](int array) {
      return target.arrays.at(array).get() + i * pitches.at(array);
    };
    encoder.encode(batch.slice(images[i], 1),
                   {shares ? nullptr : room(kImages), room(kLabels), room(kValid)},
                   target.records[i]);
  });
}

}  // namespace rfiscope
