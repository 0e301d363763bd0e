// Reads and writes the header of NumPy's .npy format.

#pragma once

#include "storage/byte_source.h"
#include "storage/stored_array.h"

namespace rfiscope {

struct NpyHeader {
  std::string type;  ///< NumPy's dtype string, such as "<c8".
  bool fortran_order = false;
  Extents shape;
  std::int64_t bytes = 0;  ///< The offset of the data; set by `read_npy_header`.

  /// Returns the bytes that precede the data in the file.
  std::string text() const;
};

NpyHeader read_npy_header(const ByteSource& file);

}  // namespace rfiscope
