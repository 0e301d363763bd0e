// Writes the flags of a plain array as a boolean .npy file of the same shape.

#pragma once

#include "flags/flag_spool.h"

namespace rfiscope {

/// Returns the array's shape and strides. Throws an Error unless all of one array is selected.
ArrayPlaces places_for_npy(Observation& observation, std::span<const WaterfallGroup> groups);

void write_npy_flags(const PendingFile& file, const ArrayPlaces& places,
                     std::span<const WaterfallGroup> groups, const FlagSpool& spool);

}  // namespace rfiscope
