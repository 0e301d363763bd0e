// Changes a simulated file into one that the simulator cannot make.

#pragma once

#include <hdf5.h>

#include <QString>

#include <functional>

#include "storage/hdf5/node.h"

namespace rfiscope::test {

/// Lets `change` edit an array of a UVH5 file, whose elements are made of `Number`s.
template <class Number>
void edit_array(const QString& path, const char* name,
                const std::function<void(std::vector<Number>&)>& change) {
  const hdf5::Node file = hdf5::Node::open_for_update(path.toStdString());
  const hdf5::Node array = file.open(name);
  const hid_t type = H5Dget_type(array.id());
  std::size_t bytes = H5Tget_size(type);
  for (const hsize_t length : array.shape()) bytes *= length;
  std::vector<Number> numbers(bytes / sizeof(Number));
  H5Dread(array.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data());
  change(numbers);
  H5Dwrite(array.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data());
  H5Tclose(type);
}

}  // namespace rfiscope::test
