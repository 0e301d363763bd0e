#pragma once

#include "core/image.h"
#include "io/hdf5/node.h"

namespace rfiscope::test {

/// The names of a reference file's cases.
std::vector<std::string> case_names(const hdf5::Node& file);

/// How a dataset's last axes make an image; the axes before them count images.
enum class Planar : std::uint8_t {
  none,
  first,
  last,
  parts,  ///< The last axis holds the real and the imaginary part.
  cube,
};

/// A case's dataset, whose mask (if it has one) sets `mark`.
std::vector<Image> read_images(const hdf5::Node& group, const std::string& values,
                               const std::string& mask, Mark mark, Planar planar = Planar::none);

}  // namespace rfiscope::test
