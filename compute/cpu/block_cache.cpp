#include "cpu/block_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope::cpu {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kWorthKeeping = kHugePage / 4;

Buffer<std::byte> allocate(std::size_t bytes, std::size_t alignment) {
  void* memory = std::aligned_alloc(alignment, round_up(bytes + 1, alignment));
  if (memory == nullptr) {
    throw Error("There is not enough memory for {} more; select less data or use smaller images.",
                size_in_words(static_cast<double>(bytes)));
  }
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace

Buffer<std::byte> BlockCache::take(std::size_t bytes) {
  if (bytes < kWorthKeeping) return allocate(bytes, kCacheLine);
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
  Block block{allocate(bytes, kHugePage), bytes};
  madvise(block.memory.get(), bytes, MADV_HUGEPAGE);
  return block;
}

void BlockCache::give_back(Block block) {
  const std::scoped_lock lock(mutex_);
  idle_bytes_ += block.bytes;
  idle_.push_front(std::move(block));
  for (; idle_bytes_ > most_idle_bytes_; idle_.pop_back()) idle_bytes_ -= idle_.back().bytes;
}

}  // namespace rfiscope::cpu
