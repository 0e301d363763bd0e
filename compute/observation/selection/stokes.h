// How Stokes parameters are made of a file's linear or circular products.

#pragma once

#include "observation/waterfall_group.h"

namespace rfiscope {

/// Returns "I", "Q", "U" or "V" as the band stores it, or as its products give it. Real data give
/// only what needs no cross-hands.
std::optional<WaterfallGroup::Pol> stokes_in(const Band& band, const std::string& name,
                                             bool complex);

/// "XY and YX, or RL and LR".
std::string products_for(const std::string& stokes);

}  // namespace rfiscope
