// The interface to an array of numbers in a file. Any number of threads may read it at once.

#pragma once

#include <fmt/ranges.h>

#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/waterfall_info.h"

namespace rfiscope {

/// A length or an index for each axis, slowest first.
using Extents = std::vector<std::int64_t>;

/// "(36, 1024, 2)".
inline std::string text_of(const Extents& shape) {
  return fmt::format("({})", fmt::join(shape, ", "));
}

inline std::int64_t elements_in(std::span<const std::int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

struct Box {
  Extents corner;
  Extents shape;
};

class StoredArray {
 public:
  enum class Number : std::uint8_t { uint8, int32, float32, float64 };

  struct Form {
    std::string name;  ///< The name in messages: "/Data/flags in a.uvh5".
    Extents shape;
    Number number = Number::float32;  ///< The type that `read` gives, whatever is stored.
    bool complex = false;
    Extents chunk;  ///< Empty if the array is contiguous.
    bool compressed = false;
    IntegerFormat integers;   ///< The stored type, if it is an integer.
    std::vector<Path> parts;  ///< The other files that hold its elements.

    int element_bytes() const {
      return (number == Number::uint8 ? 1 : number == Number::float64 ? 8 : 4) * (complex ? 2 : 1);
    }
  };

  StoredArray() = default;
  StoredArray(const StoredArray&) = delete;
  StoredArray& operator=(const StoredArray&) = delete;
  virtual ~StoredArray() = default;

  const Form& form() const { return form_; }

  virtual void read(const Box& box, void* numbers) const = 0;
  /// Returns the parts of a box that were never written, for which `read` gives a fill value.
  /// Throws an Error if such parts exist but cannot be located.
  virtual std::vector<Box> unwritten(const Box& /*box*/) const { return {}; }
  virtual void prefetch(const Box& /*box*/) const {}

 protected:
  Form form_;
};

}  // namespace rfiscope
