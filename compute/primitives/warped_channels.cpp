#include "primitives/warped_channels.h"

#include "primitives/split_masks.h"

namespace rfiscope {

void WarpedChannelsJob::run_in_two_steps(Backend& backend) const {
  const Batch unwarped = backend.allocate_batch(warp.source.layout, channels.crop_count);
  ChannelsJob first = channels;
  first.target = Planes(unwarped);
  first.valid = nullptr;
  backend.run(first);
  WarpJob second = warp;
  second.source = first.target;
  second.target = channels.target;
  backend.run(second);
  split_masks(backend, channels.target, channels.valid);
}

}  // namespace rfiscope
