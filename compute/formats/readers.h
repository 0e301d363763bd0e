// The function that opens each format. formats.cpp chooses among them.

#pragma once

#include "formats/array_reader.h"
#include "storage/raw_file.h"

namespace rfiscope {

namespace hdf5 {
class Node;
}
class FitsFile;

/// The time scale that a file names. Throws an Error if it cannot be converted to UTC.
TimeScale time_scale_of(const std::string& file, const std::string& name, double ut1_minus_utc);

Error no_flags_by_channel(const std::string& calibration_file);
ArrayOpener hdf5_opener(const hdf5::Node& file, const std::string& path);

std::unique_ptr<Reader> open_uvh5(const hdf5::Node& file);
std::unique_ptr<Reader> open_uvflag(const hdf5::Node& file);
std::unique_ptr<Reader> open_calh5(const hdf5::Node& file);
std::unique_ptr<Reader> open_breakthrough_listen(const hdf5::Node& file);
std::unique_ptr<Reader> open_plain_hdf5(const hdf5::Node& file, const FormatOptions& options);
std::unique_ptr<Reader> open_npy(const Path& path, const FormatOptions& options);
std::unique_ptr<Reader> open_npz(const Path& path, const FormatOptions& options);
std::unique_ptr<Reader> open_sigproc(const std::shared_ptr<const RawFile>& file,
                                     std::optional<bool> is_signed);
/// `fits` must be at the unit with the visibilities.
std::unique_ptr<Reader> open_uvfits(const RawFile& file, FitsFile fits);
std::unique_ptr<Reader> open_psrfits(const RawFile& file, FitsFile fits);
std::unique_ptr<Reader> open_calfits(FitsFile fits);
std::unique_ptr<Reader> open_dynamic_spectrum(FitsFile fits);
std::unique_ptr<Reader> open_measurement_set(const Path& path, const std::string& column);

}  // namespace rfiscope
