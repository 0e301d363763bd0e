#include "io/selection.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope {
namespace {

template <class T, class Name>
[[noreturn]] void refuse(const std::string& files, const char* noun, const std::string& wanted,
                         const std::set<T>& present, Name name) {
  std::vector<std::string> names(present.size());
  std::ranges::transform(present, names.begin(), name);
  throw Error("There is no {} {} in {}, which has {}.", noun, wanted, files, list_of(names, "and"));
}

}  // namespace

bool Selection::takes_baseline(Baseline baseline) const {
  return baselines.empty() || std::ranges::count(baselines, baseline) > 0 ||
         std::ranges::count(baselines, baseline.reversed()) > 0;
}

bool Selection::takes_pol(const std::string& pol) const {
  return pols.empty() || std::ranges::count(pols, lower_case(pol), lower_case) > 0;
}

bool Selection::takes_spw(int spw) const {
  return spws.empty() || std::ranges::count(spws, spw) > 0;
}

void Selection::require_matches(const std::vector<const Catalogue*>& files) const {
  std::set<Baseline> present_baselines;
  std::set<std::string> present_pols;
  std::set<int> present_spws;
  for (const Catalogue* file : files) {
    for (const Baseline baseline : file->baselines()) present_baselines.insert(baseline);
    for (const Band& band : file->bands) {
      present_pols.insert(band.pols.begin(), band.pols.end());
      present_spws.insert(band.spw);
    }
  }
  present_pols.erase("");
  const std::string where = files.size() == 1 ? files.front()->name : "this set of files";
  for (const Baseline baseline : baselines) {
    if (!present_baselines.contains(baseline) && !present_baselines.contains(baseline.reversed())) {
      refuse(where, "baseline", name_of(baseline), present_baselines, name_of);
    }
  }
  for (const std::string& pol : pols) {
    if (std::ranges::count(present_pols, lower_case(pol), lower_case) == 0) {
      refuse(where, "polarisation", pol, present_pols, std::identity());
    }
  }
  for (const int spw : spws) {
    const auto name = [](int number) { return std::to_string(number); };
    if (!present_spws.contains(spw)) refuse(where, "window", name(spw), present_spws, name);
  }
}

Baseline parse_baseline(const std::string& text) {
  const std::vector<std::string> parts = split(text, '-');
  const auto ant1 = parse_whole(parts.front(), INT32_MAX);
  const auto ant2 = parse_whole(parts.back(), INT32_MAX);
  if (parts.size() != 2 || !ant1 || !ant2) {
    throw UsageError("--baseline is '{}'; expected two antennas, such as 24-25.", text);
  }
  return {static_cast<int>(*ant1), static_cast<int>(*ant2)};
}

}  // namespace rfiscope
