#include "storage/byte_source.h"

#include "core/text.h"

namespace rfiscope {

std::string ByteSource::read(std::int64_t offset, std::int64_t bytes) const {
  if (offset + bytes > size_) throw truncated();
  std::string text(bytes, '\0');
  fetch(offset, bytes, text.data());
  return text;
}

void ByteSource::require_size(double bytes) const {
  if (bytes <= static_cast<double>(size_)) return;
  throw Error(
      "Cannot read {}: the file is truncated; its header needs {} more than the {} that it has.",
      name_, size_in_words(bytes - static_cast<double>(size_)),
      size_in_words(static_cast<double>(size_)));
}

}  // namespace rfiscope
