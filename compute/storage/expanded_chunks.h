// Keeps compressed chunks from being expanded again and again. A file is stored by time and read
// by baseline, so each pass over a file that exceeds the memory would expand every chunk for a few
// of its rows. A chunk that has twice been expanded like that goes to a scratch file.

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "storage/scratch_file.h"
#include "storage/stored_array.h"

namespace rfiscope {

/// Any number of threads may use it at once.
class ExpandedChunks {
 public:
  /// Returns the chunk as an array of its own in the scratch file, or null if the caller should
  /// read it from `array`. `wanted` is the share of the chunk that the caller needs.
  std::unique_ptr<StoredArray> find(const StoredArray& array, const Box& chunk, double wanted);

  /// The file is made when it is first asked for.
  std::shared_ptr<ScratchFile> scratch();

 private:
  struct Entry {
    int wasted_expansions = 0;
    std::int64_t offset = -1;
  };

  std::mutex mutex_;
  /// By the array's name, and the index of the chunk's first element.
  std::map<std::string, std::unordered_map<std::int64_t, Entry>> entries_;
  std::shared_ptr<ScratchFile> scratch_;
};

}  // namespace rfiscope
