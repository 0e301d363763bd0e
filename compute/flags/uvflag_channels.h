// The frequency and polarisation axes of a UVFlag file. pyuvdata applies flags by position, so
// these must equal the axes that pyuvdata gives the observation when it reads it.

#pragma once

#include <map>

#include "catalogue/reader.h"
#include "observation/waterfall_group.h"

namespace rfiscope {

struct UvflagChannels {
  /// Covers the union of the groups' channels and polarisations.
  UvflagChannels(const Reader& file, std::span<const WaterfallGroup> groups);

  std::int64_t place_of(const std::string& pol) const;

  Axis frequencies_hz;
  // These two have an entry for each channel, or one for all.
  std::vector<double> widths_hz;
  std::vector<int> window_of_channel;  ///< Values from `window_ids`.

  std::vector<int> window_ids;
  std::vector<std::string> pols;
  std::vector<int> pol_codes;
  /// Maps `spw` to the positions of the window's channels in a row, for the first polarisation.
  std::map<int, std::vector<FlagRun>> runs;
};

}  // namespace rfiscope
