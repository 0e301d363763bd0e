// HDF5 compression filters: a built-in LZF, and checks that the other plug-ins are installed.

#pragma once

#include <hdf5.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace rfiscope::hdf5 {

inline constexpr H5Z_filter_t kLzfFilter = 32000;

/// Registers our own LZF, since nearly every UVH5 file needs it and Debian's plug-in does not load.
/// Also lets HDF5 find the plug-ins that lie beside it, as in the wheel.
void prepare_filters();

/// Names the filters that astronomers' files use, which are available here or else which are not.
std::vector<std::string> filter_names(bool available);

using FilterSettings = std::array<unsigned, 8>;

/// Returns nothing if the filter works here, or else "the HDF5 filter ...; install ...".
std::optional<std::string> missing_filter_advice(H5Z_filter_t filter,
                                                 const FilterSettings& settings);

}  // namespace rfiscope::hdf5
