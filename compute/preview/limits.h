#pragma once

#include "preview/picture.h"

namespace rfiscope {

/// Display limits that leave out the extremes at each end. None without valid data.
std::optional<Range> suggest_limits(Backend& backend, const Picture& picture, const Raster& shown,
                                    Display::Cut cut);

/// IRAF's: about the median, four times as wide as a line through the sorted values' bulk rises.
Range zscale(std::span<const float> sorted);

}  // namespace rfiscope
