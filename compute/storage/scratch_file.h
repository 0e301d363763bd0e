// A nameless file for decompressed data, which vanishes with this object, even after a kill.

#pragma once

#include <atomic>
#include <optional>

#include "storage/raw_file.h"

namespace rfiscope {

/// It lies in $TMPDIR, or else in /var/tmp, since /tmp is often held in memory.
class ScratchFile final : public RawFile {
 public:
  ScratchFile();

  /// Returns the offset of new space, or nothing if the disk would be left with under a gigabyte.
  std::optional<std::int64_t> reserve(std::int64_t bytes);
  /// False if the disk has filled up after all.
  bool write(std::int64_t offset, std::int64_t bytes, const void* source) const;

 private:
  std::atomic<std::int64_t> end_ = 0;
};

}  // namespace rfiscope
