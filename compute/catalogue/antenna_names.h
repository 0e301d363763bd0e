// Calls antennas and baselines by their names as well as their numbers, for people to read.

#pragma once

#include "catalogue/catalogue.h"

namespace rfiscope {

using AntennaNames = std::map<int, std::string>;

/// Returns `numbers` and then the baseline's antennas by name, as in "24-25 (HH24–HH25)". Names
/// that say no more than the antennas' numbers are left out.
std::string with_names(const std::string& numbers, const AntennaNames& names, Baseline baseline);

/// Returns "24 (HH24)", or "24".
std::string antenna_title(const AntennaNames& names, int antenna);

/// Returns a word that --antenna takes for this antenna and could not take for another.
std::string selector_of(const AntennaNames& names, int antenna);

}  // namespace rfiscope
