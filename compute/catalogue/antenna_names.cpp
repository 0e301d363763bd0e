#include "catalogue/antenna_names.h"

#include <algorithm>
#include <ranges>

#include "core/text.h"

namespace rfiscope {
namespace {

std::string name_or_number(const AntennaNames& names, int antenna) {
  const auto named = names.find(antenna);
  return named == names.end() || named->second.empty() ? std::to_string(antenna)
                                                       : printable(named->second);
}

}  // namespace

std::string with_names(const std::string& numbers, const AntennaNames& names, Baseline baseline) {
  const AntennaNames none;
  const auto words = [&](const AntennaNames& known) {
    const std::string first = name_or_number(known, baseline.ant1);
    return baseline.ant2 < 0 ? first : first + "–" + name_or_number(known, baseline.ant2);
  };
  return words(names) == words(none) ? numbers : numbers + " (" + words(names) + ")";
}

std::string antenna_title(const AntennaNames& names, int antenna) {
  return with_names(std::to_string(antenna), names, {antenna});
}

std::string selector_of(const AntennaNames& names, int antenna) {
  const auto count_named = [&](const std::string& name) {
    return std::ranges::count(std::views::values(names), name);
  };
  std::string number = std::to_string(antenna);
  const std::string name = name_or_number(names, antenna);
  // The VLA's antennas are named by numbers other than their own.
  const bool confusing = name != number && count_named(number) > 0;
  return confusing && count_named(name) == 1 && name.find(',') == std::string::npos ? "name:" + name
                                                                                    : number;
}

}  // namespace rfiscope
