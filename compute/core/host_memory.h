#pragma once

#include "core/batch.h"

namespace rfiscope {

inline constexpr std::size_t kCacheLine = 64;

/// Not initialised. A large block comes straight from the system, in huge pages, and goes back.
Buffer<std::byte> allocate_host(std::size_t bytes);

/// What this process holds now.
std::int64_t resident_bytes();

}  // namespace rfiscope
