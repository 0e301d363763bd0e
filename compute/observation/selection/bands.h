// The bands that a stage's keys name: ranges as --freq takes them, or known transmitters.

#pragma once

#include <span>

#include "core/waterfall_axes.h"
#include "observation/selection/ranges.h"

namespace rfiscope {

/// A transmitter's name may stand for several ranges, as "GNSS" does. Throws an Error whose text
/// follows a semicolon.
std::vector<Interval> parse_band(const std::string& text);

/// Returns the rows of a waterfall whose centres lie in any of the bands, in ascending order. A
/// band that is narrower than a channel gives the channel that it lies in.
std::vector<int> rows_in_bands(std::span<const std::string> bands, const WaterfallAxes& axes);

}  // namespace rfiscope
