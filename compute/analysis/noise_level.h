// A quick estimate of a waterfall's thermal noise, which neither the sky nor RFI sways much.

#pragma once

#include <optional>

#include "primitives/grid.h"

namespace rfiscope {

/// Returns the deviation of one part of a sample, from the median difference between neighbours at
/// a few thousand places. `image` is in host memory, and `is_real` says that a complex one has no
/// imaginary part. Returns nothing if no neighbours are valid.
std::optional<double> noise_of(const Planes& image, bool is_real);

}  // namespace rfiscope
