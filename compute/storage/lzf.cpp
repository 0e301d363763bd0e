// A stream is a list of items. If the top three bits of an item's first byte are 0, the other five
// count the literal bytes that follow. Otherwise those three give the length of a match, which
// another byte continues if they are 7, and the five and one more byte give its distance.

#include "storage/lzf.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace rfiscope {
namespace {

/// Bytes move in blocks of this size wherever there is room for the excess.
constexpr std::ptrdiff_t kBlock = 32;

/// Continues the output with `length` bytes from `distance` before, which may overlap with them.
void repeat(std::byte* out, std::ptrdiff_t distance, std::ptrdiff_t length, std::ptrdiff_t room) {
  const std::byte* from = out - distance;
  const bool has_slack = length + kBlock <= room;
  if (has_slack && distance >= kBlock) {
    for (std::ptrdiff_t at = 0; at < length; at += kBlock) std::memcpy(out + at, from + at, kBlock);
  } else if (has_slack && distance == 1) {
    const int repeated = std::to_integer<int>(*from);
    for (std::ptrdiff_t at = 0; at < length; at += kBlock) std::memset(out + at, repeated, kBlock);
  } else if (has_slack && length > kBlock) {
    // One block of the pattern serves throughout, if it advances by whole periods.
    for (std::ptrdiff_t at = 0; at < kBlock; ++at) out[at] = from[at];
    std::array<std::byte, kBlock> block;  // NOLINT(*-member-init)
    std::memcpy(block.data(), out, kBlock);
    const std::ptrdiff_t step = kBlock / distance * distance;
    for (std::ptrdiff_t at = step; at < length; at += step)
      std::memcpy(out + at, block.data(), kBlock);
  } else {
    for (std::ptrdiff_t at = 0; at < length; ++at) out[at] = from[at];
  }
}

}  // namespace

bool expand_lzf(std::span<const std::byte> packed, std::span<std::byte> expanded) {
  const std::byte* in = packed.data();
  const std::byte* const in_end = in + packed.size();
  std::byte* out = expanded.data();
  std::byte* const out_end = out + expanded.size();
  const auto next = [&] { return std::to_integer<int>(*in++); };
  while (in < in_end) {
    const int control = next();
    const std::ptrdiff_t room = out_end - out;
    if (control < 32) {
      const std::ptrdiff_t length = control + 1;
      const std::ptrdiff_t available = std::min(room, in_end - in);
      if (length > available) return false;
      available >= kBlock ? std::memcpy(out, in, kBlock) : std::memcpy(out, in, length);
      in += length;
      out += length;
      continue;
    }
    const bool is_long = control / 32 == 7;
    if (in_end - in < (is_long ? 2 : 1)) return false;
    const std::ptrdiff_t length = 2 + control / 32 + (is_long ? next() : 0);
    const std::ptrdiff_t distance = 1 + control % 32 * 256 + next();
    if (length > room || distance > out - expanded.data()) return false;
    repeat(out, distance, length, room);
    out += length;
  }
  return out == out_end;
}

}  // namespace rfiscope
