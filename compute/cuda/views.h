// Writes the flipped and transposed views of images, in a pass of its own.

#pragma once

#include <span>

#include "cuda/jobs.h"

namespace rfiscope::cuda {

/// Writes the given views (0 to 3) of each real image. Rows may start at any address.
void write_views(const Context& context, const Planes& source, std::span<const int> views,
                 const Planes& target);

/// The same for masks alone, whose sides and addresses must be multiples of 8. If `valid` is given,
/// it gets 1 for each valid sample, and the masks keep only the labels.
void write_mask_views(const Context& context, const Grid& grid, const MaskBits* masks,
                      std::span<const int> views, MaskBits* target, std::uint8_t* valid);

}  // namespace rfiscope::cuda
