#include "gui/state/place.h"

#include <algorithm>

namespace rfiscope::gui {

Place Place::of(const WaterfallGroup& group, int pol) {
  return {group.series, group.baseline, group.index, group.spw, group.pols[pol].name};
}

WaterfallId Place::in(const Observation& observation) const {
  const std::vector<WaterfallGroup>& groups = observation.groups();
  const auto best = std::ranges::max_element(groups, {}, [this](const WaterfallGroup& group) {
    return std::array{group.baseline == baseline, group.index == index, group.baseline.is_cross(),
                      group.spw == spw, group.series == series};
  });
  const auto same = std::ranges::find(best->pols, pol, &WaterfallGroup::Pol::name);
  return {static_cast<int>(best - groups.begin()),
          same != best->pols.end() ? static_cast<int>(same - best->pols.begin()) : 0};
}

}  // namespace rfiscope::gui
