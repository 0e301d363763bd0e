#include "preview/budget.h"

#include <algorithm>

namespace rfiscope {
namespace {

// For each sample the preview holds the input, its amplitude, a cached stage, a stage's result, and
// the channels of the frame on the screen and of the next; the host also holds two neighbours.
constexpr std::int64_t kPreviewBytes = 80;
constexpr std::int64_t kPreviewHostBytes = 36;

}  // namespace

Memory prepare_preview(Backend& backend, std::int64_t limit) {
  constexpr std::int64_t kDrawingBytes = 100 * kMegabyte;
  Memory memory = Memory::within(limit);
  memory.left -= kDrawingBytes;
  if (backend.uses_host_memory()) {
    backend.set_batch_bytes(std::clamp(memory.left / 16, kMegabyte, backend.batch_bytes()));
    memory.left -= 2 * backend.batch_bytes();
  }
  memory.left = std::max(memory.left, limit / 8);
  return memory;
}

std::int64_t canvas_bytes_within(const Backend& backend, Memory memory) {
  // The patches, the canvas on the screen, and the next one.
  return (backend.uses_host_memory() ? memory.left : backend.free_bytes()) / 3;
}

Shape previewable_shape(const Group& group, const Backend& backend, Memory memory,
                        bool with_siblings) {
  const std::int64_t host_bytes =
      kPreviewHostBytes + (backend.uses_host_memory() ? kPreviewBytes : 0);
  const std::int64_t per_sample = host_bytes + kBytesPerSpectrum / group.channels.count;
  return group.shape_within(
      std::min({memory.left / per_sample, backend.free_bytes() / kPreviewBytes, kMostSamples}) /
      (with_siblings || group.cube ? std::ssize(group.pols) : 1));
}

}  // namespace rfiscope
