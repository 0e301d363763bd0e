#include "io/formats.h"

#include "core/error.h"
#include "io/hdf5/node.h"

namespace rfiscope {

std::unique_ptr<Reader> open_reader(const Path& path, const OpenOptions& options) {
  require_readable(path);
  if (!hdf5::Node::is_hdf5(path)) {
    throw Error("{} is not a UVH5 file or another HDF5 file.", path.string());
  }
  const auto file = hdf5::Node::open_file(path);
  if (options.dataset.empty() && file.has("Header") && file.has("Data/visdata")) {
    return open_uvh5(file);
  }
  return open_plain_hdf5(file, options);
}

}  // namespace rfiscope
