#pragma once

#include <string>
#include <vector>

#include "io/catalogue.h"

namespace rfiscope {

/// Which waterfalls to use. An empty list takes all; every entry of another must match something.
struct Selection {
  std::vector<Baseline> baselines;  ///< Either way round.
  std::vector<std::string> pols;    ///< In any letter case.
  std::vector<int> spws;

  bool takes_baseline(Baseline baseline) const;
  bool takes_pol(const std::string& pol) const;
  bool takes_spw(int spw) const;

  /// Throws an Error that says what exists, if an entry matches nothing in the files.
  void require_matches(const std::vector<const Catalogue*>& files) const;
};

/// From "24-25". Throws a UsageError.
Baseline parse_baseline(const std::string& text);

}  // namespace rfiscope
