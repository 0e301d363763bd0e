// Maps a PendingFile into memory, which starts as zeros and which the system may page out.

#pragma once

#include <atomic>
#include <cstdint>

#include "core/files.h"

namespace rfiscope {

class MappedFile {
 public:
  MappedFile(const PendingFile& file, std::int64_t bytes);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::uint8_t* data() const { return data_; }
  /// Call it with the bytes that were read or written. Now and then it hands the pages back to the
  /// system's cache, so that they do not count as the process's memory.
  void touched(std::int64_t bytes) const;
  /// Writes the changes to disk, and throws an Error if that fails.
  void sync() const;

 private:
  Path name_;
  std::uint8_t* data_ = nullptr;
  std::int64_t bytes_;
  mutable std::atomic<std::int64_t> touched_ = 0;
};

}  // namespace rfiscope
