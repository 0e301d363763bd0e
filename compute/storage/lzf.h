// Expands LZF, the compression that h5py gives to flags.

#pragma once

#include <cstddef>
#include <span>

namespace rfiscope {

/// Returns whether `packed` is intact and fills `expanded` exactly. liblzf repeats a short pattern
/// a byte at a time, and flags are little else, so this is several times as fast on them.
bool expand_lzf(std::span<const std::byte> packed, std::span<std::byte> expanded);

}  // namespace rfiscope
