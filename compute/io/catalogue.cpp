#include "io/catalogue.h"

#include <fmt/core.h>

#include <array>
#include <set>

namespace rfiscope {

std::string name_of(Baseline baseline) {
  return fmt::format("{}-{}", baseline.ant1, baseline.ant2);
}

std::vector<Baseline> Catalogue::baselines() const {
  std::set<Baseline> distinct;
  for (const Track& track : tracks) {
    if (track.baseline.known()) distinct.insert(track.baseline);
  }
  return {distinct.begin(), distinct.end()};
}

std::string polarisation_name(int code) {
  constexpr std::array kStokes{"I", "Q", "U", "V"};
  constexpr std::array kProducts{"RR", "LL", "RL", "LR", "XX", "YY", "XY", "YX"};
  if (code >= 1 && code <= 4) return kStokes.at(code - 1);
  if (code <= -1 && code >= -8) return kProducts.at(-code - 1);
  return fmt::format("P{}", code);
}

}  // namespace rfiscope
