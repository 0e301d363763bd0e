// Reads an uncompressed, contiguous array of numbers straight from a file's bytes.

#pragma once

#include <memory>

#include "storage/byte_source.h"
#include "storage/stored_array.h"

namespace rfiscope {

struct Encoding {
  enum class Kind : std::uint8_t { unsigned_integer, signed_integer, floating };

  Kind kind = Kind::floating;
  int bits = 32;  ///< Bits per real or imaginary part.
  bool big_endian = false;
  bool complex = false;
  /// The integers may or may not be signed, so reading one with its top bit set throws an Error.
  bool sign_unknown = false;
  bool high_bits_first = false;  ///< The order of samples that are packed into one byte.

  /// The numbers as `StoredArray::read` gives them.
  static Encoding of(const StoredArray::Form& form);
  bool readable() const;
};

Error unknown_sign(const ByteSource& file);

/// Opens the array that starts at byte `offset`. Throws an Error if the file is too short.
std::unique_ptr<StoredArray> open_raw_array(std::shared_ptr<const ByteSource> file,
                                            std::int64_t offset, const Extents& shape,
                                            Encoding encoding);

}  // namespace rfiscope
