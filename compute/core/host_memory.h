// Allocates and measures the process's main memory.

#pragma once

#include <functional>

#include "core/batch.h"

namespace rfiscope {

inline constexpr std::size_t kCacheLine = 64;
/// A block of this size or more has its pages to itself.
inline constexpr std::size_t kLargeBlock = std::size_t{1} << 20U;

/// Allocates without initialising. Large blocks use huge pages, and return to the system if freed.
Buffer<std::byte> allocate_host(std::size_t bytes);

using HostAllocator = std::function<Buffer<std::byte>(std::size_t bytes)>;

std::int64_t resident_bytes();

}  // namespace rfiscope
