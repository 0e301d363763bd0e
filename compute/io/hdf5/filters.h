#pragma once

#include <hdf5.h>

#include <string>

namespace rfiscope::hdf5 {

inline constexpr H5Z_filter_t kLzfFilter = 32000;

/// Nearly every UVH5 file has LZF flags, and Debian's plug-in for them does not load.
void register_lzf();

/// "the HDF5 filter bitshuffle (32008); install ...".
std::string describe_missing_filter(H5Z_filter_t filter);

}  // namespace rfiscope::hdf5
