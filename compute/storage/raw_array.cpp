#include "storage/raw_array.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/half.h"

namespace rfiscope {
namespace {

using Kind = Encoding::Kind;

static_assert(std::endian::native == std::endian::little);

using Decoder = void (*)(const std::uint8_t* bytes, bool big_endian, std::int64_t count, float*);

template <class T>
void decode(const std::uint8_t* bytes, bool big_endian, std::int64_t count, float* numbers) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::array<std::uint8_t, sizeof(T)> stored{};
    std::memcpy(stored.data(), bytes + i * sizeof(T), sizeof(T));
    if (big_endian) std::ranges::reverse(stored);
    numbers[i] = static_cast<float>(std::bit_cast<T>(stored));
  }
}

/// Returns null for numbers smaller than a byte, and for unknown types.
Decoder decoder_of(const Encoding& encoding) {
  constexpr std::array<std::array<Decoder, 4>, 3> kDecoders{
      {{decode<std::uint8_t>, decode<std::uint16_t>, decode<std::uint32_t>, decode<std::uint64_t>},
       {decode<std::int8_t>, decode<std::int16_t>, decode<std::int32_t>, decode<std::int64_t>},
       {nullptr, decode<Half>, decode<float>, decode<double>}}};
  const auto bits = static_cast<unsigned>(encoding.bits);
  if (!std::has_single_bit(bits) || bits < 8 || bits > 64) return nullptr;
  return kDecoders.at(static_cast<int>(encoding.kind)).at(std::countr_zero(bits / 8));
}

void unpack(const std::uint8_t* bytes, int first_bit, const Encoding& encoding, std::int64_t count,
            float* numbers) {
  const int mask = (1 << encoding.bits) - 1;
  const int sign = encoding.kind == Kind::signed_integer ? 1 << (encoding.bits - 1) : 0;
  const int flip = encoding.high_bits_first ? 8 - encoding.bits : 0;
  for (std::int64_t i = 0, bit = first_bit; i < count; ++i, bit += encoding.bits) {
    numbers[i] =
        static_cast<float>((((bytes[bit >> 3] >> ((bit & 7) ^ flip)) & mask) ^ sign) - sign);
  }
}

class RawArray final : public StoredArray {
 public:
  RawArray(std::shared_ptr<const ByteSource> file, std::int64_t offset, const Extents& shape,
           Encoding encoding)
      : file_(std::move(file)), offset_(offset), encoding_(encoding) {
    double bits = encoding.bits * (encoding.complex ? 2 : 1);
    for (const std::int64_t length : shape) bits *= static_cast<double>(length);
    file_->require_size(static_cast<double>(offset) + bits / 8);

    form_ = {.name = file_->name(), .shape = shape, .complex = encoding.complex};
    if (encoding.kind != Kind::floating)
      form_.integers = {encoding.bits, encoding.kind == Kind::signed_integer};
    const auto is = [&](Kind kind, int width) {
      return encoding.kind == kind && encoding.bits == width && !encoding.big_endian &&
             !encoding.sign_unknown;
    };
    if (is(Kind::unsigned_integer, 8)) form_.number = Number::uint8;
    if (is(Kind::signed_integer, 32)) form_.number = Number::int32;
    if (is(Kind::floating, 64)) form_.number = Number::float64;
    as_stored_ = form_.number != Number::float32 || is(Kind::floating, 32);
  }

  void read(const Box& box, void* numbers) const override {
    auto* target = static_cast<std::byte*>(numbers);
    std::vector<std::uint8_t> stored;
    for_each_run(box, [&](std::int64_t first_bit, std::int64_t count) {
      const std::int64_t bytes = (first_bit % 8 + count * encoding_.bits + 7) / 8;
      if (as_stored_) {
        file_->read(offset_ + first_bit / 8, bytes, std::exchange(target, target + bytes));
        return;
      }
      stored.resize(bytes);
      file_->read(offset_ + first_bit / 8, bytes, stored.data());
      auto* floats = reinterpret_cast<float*>(std::exchange(target, target + 4 * count));
      if (const Decoder decoder = decoder_of(encoding_)) {
        decoder(stored.data(), encoding_.big_endian, count, floats);
      } else {
        unpack(stored.data(), static_cast<int>(first_bit % 8), encoding_, count, floats);
      }
      const auto is_doubtful = [&](float number) {
        return number >= std::ldexp(1, encoding_.bits - 1);
      };
      if (encoding_.sign_unknown && std::any_of(floats, floats + count, is_doubtful))
        throw unknown_sign(*file_);
    });
  }

  void prefetch(const Box& box) const override {
    for_each_run(box, [&](std::int64_t first_bit, std::int64_t count) {
      file_->prefetch(offset_ + first_bit / 8, count * encoding_.bits / 8 + 1);
    });
  }

 private:
  /// Calls `visit(first bit, count of numbers)` for each contiguous part of the box.
  template <class Visit>
  void for_each_run(const Box& box, Visit visit) const {
    const Extents& shape = form_.shape;
    const int parts = encoding_.complex ? 2 : 1;
    std::size_t inner = shape.size() - 1;
    while (inner > 0 && box.shape[inner] == shape[inner]) --inner;
    std::int64_t runs = 1;
    std::int64_t count = parts;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      (axis < inner ? runs : count) *= box.shape[axis];

    for (std::int64_t run = 0; run < runs; ++run) {
      std::int64_t first = 0;
      std::int64_t stride = parts;
      std::int64_t rest = run;
      for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
        first += stride * (box.corner[axis] + (axis < inner ? rest % box.shape[axis] : 0));
        if (axis < inner) rest /= box.shape[axis];
      }
      visit(first * encoding_.bits, count);
    }
  }

  std::shared_ptr<const ByteSource> file_;
  std::int64_t offset_;
  Encoding encoding_;
  bool as_stored_ = false;
};

}  // namespace

Error unknown_sign(const ByteSource& file) {
  return Error(
      "{} has signed = 1, which means unsigned to SIGPROC and signed to other programs, and its "
      "values do not tell which; pass --signed or --unsigned.",
      file.name());
}

Encoding Encoding::of(const StoredArray::Form& form) {
  constexpr std::array kKinds{Kind::unsigned_integer, Kind::signed_integer, Kind::floating,
                              Kind::floating};
  return {.kind = kKinds.at(static_cast<int>(form.number)),
          .bits = form.element_bytes() * (form.complex ? 4 : 8),
          .complex = form.complex};
}

bool Encoding::readable() const {
  return decoder_of(*this) != nullptr ||
         (kind != Kind::floating && (bits == 1 || bits == 2 || bits == 4));
}

std::unique_ptr<StoredArray> open_raw_array(std::shared_ptr<const ByteSource> file,
                                            std::int64_t offset, const Extents& shape,
                                            Encoding encoding) {
  return std::make_unique<RawArray>(std::move(file), offset, shape, encoding);
}

}  // namespace rfiscope
