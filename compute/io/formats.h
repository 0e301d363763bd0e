#pragma once

#include <memory>

#include "core/files.h"
#include "io/reader.h"

namespace rfiscope {

/// What a file cannot say for itself.
struct OpenOptions {
  std::string dataset;        ///< The array to read from a plain HDF5 file.
  std::string label_dataset;  ///< Its labels, if it has any.
};

/// Recognises the format by content, and reads only the index.
std::unique_ptr<Reader> open_reader(const Path& path, const OpenOptions& options = {});

namespace hdf5 {
class Node;
}

std::unique_ptr<Reader> open_uvh5(const hdf5::Node& file);
std::unique_ptr<Reader> open_plain_hdf5(const hdf5::Node& file, const OpenOptions& options);

}  // namespace rfiscope
