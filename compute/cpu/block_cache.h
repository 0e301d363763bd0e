// Reuses large blocks of memory. malloc would return them to the system, and faulting their pages
// in again takes longer than the kernel that fills them.

#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

#include "core/batch.h"

namespace rfiscope::cpu {

class BlockCache : public std::enable_shared_from_this<BlockCache> {
 public:
  explicit BlockCache(std::size_t most_idle_bytes) : most_idle_bytes_(most_idle_bytes) {}

  Buffer<std::byte> take(std::size_t bytes);

 private:
  struct Block {
    Buffer<std::byte> memory;
    std::size_t bytes = 0;
    std::chrono::steady_clock::time_point idle_since;
  };

  Block find_or_allocate(std::size_t bytes);
  void give_back(Block block);

  std::mutex mutex_;
  std::list<Block> idle_;  ///< Newest first.
  std::size_t idle_bytes_ = 0;
  std::size_t most_idle_bytes_;
};

}  // namespace rfiscope::cpu
