// The job that makes image channels and warps them, as a rotated patch for training needs.

#pragma once

#include "primitives/backend.h"
#include "primitives/channels.h"
#include "primitives/warp.h"

namespace rfiscope {

/// The warp picks the nearest sample, has no elastic steps, and puts zeros beyond a constant
/// boundary. It therefore commutes with the standardization.
struct WarpedChannelsJob {
  ChannelsJob channels;  ///< It has only view 0. Its `target` and `valid` get the warped images.
  WarpJob warp;          ///< Of its source and target, only the layouts matter.

  /// Makes the channels in a temporary batch and then warps them, for a back end that cannot fuse
  /// the two.
  void run_in_two_steps(Backend& backend) const;
};

}  // namespace rfiscope
