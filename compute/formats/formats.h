// Opens a data file of any supported format.

#pragma once

#include <memory>

#include "catalogue/reader.h"
#include "core/error.h"
#include "core/files.h"
#include "storage/stored_array.h"

namespace rfiscope {

/// The user's options for what a file does not say itself. Each is empty unless it was given.
struct FormatOptions {
  std::string dataset;            ///< The array to read from a plain HDF5 or .npz file.
  std::string label_dataset;      ///< The array of labels in the same file.
  std::string axes;               ///< A plain array's axes, such as "n,time,channel".
  std::string column;             ///< A Measurement Set's data column, or two and a sign.
  bool cube = false;              ///< Whether three axes of a plain array make one image.
  std::optional<bool> is_signed;  ///< Overrides a SIGPROC header's `signed`.
};

/// A file of several arrays was opened without naming an array.
class ArrayUnnamed : public Error {
 public:
  struct Offer {
    std::string path;
    Extents shape;
  };

  ArrayUnnamed(const std::string& sentence, std::vector<Offer> found)
      : Error("{}", sentence), offers(std::move(found)) {}

  std::vector<Offer> offers;
};

/// Recognises the format by content, and reads only the metadata.
std::unique_ptr<Reader> open_reader(const Path& path, const FormatOptions& options = {});

}  // namespace rfiscope
