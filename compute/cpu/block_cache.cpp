#include "cpu/block_cache.h"

#include <algorithm>

#include "core/host_memory.h"

namespace rfiscope::cpu {
namespace {

#ifdef RFISCOPE_SANITIZED
constexpr std::size_t kWorthKeeping = SIZE_MAX;  // Caching would hide a use after free.
#else
constexpr std::size_t kWorthKeeping = std::size_t{1} << 19U;
#endif

}  // namespace

Buffer<std::byte> BlockCache::take(std::size_t bytes) {
  if (bytes < kWorthKeeping) return allocate_host(bytes);
  Block block = find_or_allocate(bytes);
  std::byte* memory = block.memory.get();
  return {memory, [cache = shared_from_this(), block = std::move(block)](std::byte*) mutable {
            cache->give_back(std::move(block));
          }};
}

BlockCache::Block BlockCache::find_or_allocate(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto fits = [&](const Block& idle) {
    return idle.bytes >= bytes && idle.bytes / 2 <= bytes;
  };
  if (const auto found = std::ranges::find_if(idle_, fits); found != idle_.end()) {
    Block block = std::move(*found);
    idle_.erase(found);
    idle_bytes_ -= block.bytes;
    return block;
  }
  return {allocate_host(bytes), bytes};
}

void BlockCache::give_back(Block block) {
  // A window goes on to other shapes, and would keep blocks of the old ones for good.
  constexpr std::chrono::seconds kLongestIdle(2);
  const auto now = block.idle_since = std::chrono::steady_clock::now();
  std::list<Block> unwanted;  // Freed after the lock is released.
  const std::scoped_lock lock(mutex_);
  idle_bytes_ += block.bytes;
  idle_.push_front(std::move(block));
  while (!idle_.empty() &&
         (idle_bytes_ > most_idle_bytes_ || now - idle_.back().idle_since > kLongestIdle)) {
    idle_bytes_ -= idle_.back().bytes;
    unwanted.splice(unwanted.end(), idle_, std::prev(idle_.end()));
  }
}

}  // namespace rfiscope::cpu
