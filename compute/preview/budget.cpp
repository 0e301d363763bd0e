#include "preview/budget.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// Host memory for each sample of the shown waterfall, including its two prefetched neighbours.
constexpr std::int64_t kPreviewHostBytes = 36;
constexpr std::int64_t kDrawingBytes = 100 * kMegabyte;

}  // namespace

PreviewBudget::PreviewBudget(Backend& backend, Memory memory)
    : on_host_(backend.uses_host_memory()),
      device_bytes_(backend.free_bytes()),
      host_bytes_(memory.left - kDrawingBytes) {
  if (on_host_) {
    backend.set_batch_bytes(std::clamp(host_bytes_ / 16, kMegabyte, backend.batch_bytes()));
    host_bytes_ -= 2 * backend.batch_bytes();
  }
  host_bytes_ = std::max(host_bytes_, memory.limit / 8);
}

std::int64_t PreviewBudget::canvas_bytes() const {
  // The patches, the canvas on the screen, and the next one.
  return (on_host_ ? host_bytes_ : device_bytes_) / 3;
}

Shape PreviewBudget::shape_for(const WaterfallGroup& group, bool with_siblings) const {
  const std::int64_t per_sample =
      kPreviewHostBytes + (on_host_ ? kPreviewBytes : 0) + kBytesPerSpectrum / group.channels.count;
  const std::int64_t samples =
      std::min({host_bytes_ / per_sample, device_bytes_ / kPreviewBytes, kMostSamples}) /
      (with_siblings || group.cube ? std::ssize(group.pols) : 1);
  // What does not fit is mostly shown in tiles, so the first picture need not wait for much of it.
  constexpr std::int64_t kLargestPart = 7'000'000;
  return group.shape_within(samples >= group.layout().samples() ? samples
                                                                : std::min(samples, kLargestPart));
}

}  // namespace rfiscope
