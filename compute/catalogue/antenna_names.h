// Calls antennas and baselines by their names as well as their numbers, for people to read.

#pragma once

#include "catalogue/catalogue.h"

namespace rfiscope {

using AntennaNames = std::map<int, std::string>;

/// Returns the antenna's name, or its number if it has none.
std::string name_or_number(const AntennaNames& names, int antenna);

/// Returns "HH24–HH25", or an empty string if the names say no more than the numbers.
std::string names_in(const AntennaNames& names, Baseline baseline);

/// Returns "24 (HH24)", or "24".
std::string antenna_title(const AntennaNames& names, int antenna);

/// Returns a word that --antenna takes for this antenna and could not take for another.
std::string selector_of(const AntennaNames& names, int antenna);

}  // namespace rfiscope
