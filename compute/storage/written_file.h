// Writes a file at any offset. The file is created if need be, and never truncated.

#pragma once

#include <cstdint>
#include <exception>

#include "core/files.h"

namespace rfiscope {

/// What a write must be aligned to, in memory and in the file, to bypass the system's cache.
inline constexpr std::int64_t kPageBytes = 4096;

class WrittenFile {
 public:
  /// Messages call the file `name`.
  WrittenFile(const Path& path, std::string name);
  WrittenFile(const WrittenFile&) = delete;
  WrittenFile& operator=(const WrittenFile&) = delete;
  /// Throws an Error if closing fails, which is how a network disk may report a failed write.
  ~WrittenFile() noexcept(false);

  /// Extends the file to `bytes`, and allocates the space if the file system can.
  void reserve(std::int64_t bytes) const;
  void write(std::int64_t offset, const void* bytes, std::int64_t count) const;
  void write(std::int64_t offset, std::string_view text) const {
    write(offset, text.data(), std::ssize(text));
  }
  /// Writes what will not be read again soon, and sends it on to the disk so that a later sync is
  /// short. Whole pages go there directly, which spares the processor a copy.
  void write_through(std::int64_t offset, const void* bytes, std::int64_t count) const;
  std::int64_t size() const;

 private:
  void check(bool succeeded) const;

  std::string name_;
  int descriptor_;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace rfiscope
