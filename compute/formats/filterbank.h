// The part of reading a filterbank that SIGPROC and Breakthrough Listen files share.

#pragma once

#include "formats/array_reader.h"

namespace rfiscope {

/// SIGPROC's header, which Breakthrough Listen keeps as attributes.
struct FilterbankHeader {
  std::string file;
  std::string source;
  std::map<std::string, double> numbers;
  std::vector<double> listed_mhz;  ///< Channel frequencies, if listed instead of `fch1` and `foff`.

  /// Throws an Error if the header lacks the keyword.
  double number(const std::string& keyword) const;
};

/// The arrays have this `shape`, which is (time, IF, channel).
std::unique_ptr<Reader> open_filterbank(const FilterbankHeader& header, Catalogue known,
                                        const Extents& shape, ArrayOpener values,
                                        ArrayOpener labels = nullptr);

}  // namespace rfiscope
