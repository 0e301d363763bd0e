#include "observation/group_sampling.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/random.h"

namespace rfiscope {

// Draws one group from each of `count` equal runs: a fixed stride might hit only autocorrelations.
std::vector<int> sample_group_indices(std::span<const WaterfallGroup> groups, std::int64_t samples,
                                      std::int64_t fewest) {
  const std::int64_t all = std::ssize(groups);
  const std::int64_t wanted = std::max<std::int64_t>(fewest, all * samples / samples_of(groups));
  const std::int64_t count = std::min(all, wanted);
  Random random(0);
  std::vector<int> chosen;
  chosen.reserve(count);
  for (std::int64_t run = 0; run < count; ++run)
    chosen.push_back(random.integer(static_cast<int>(run * all / count),
                                    static_cast<int>((run + 1) * all / count) - 1));
  return chosen;
}

std::vector<WaterfallGroup> sample_groups(std::span<const WaterfallGroup> groups,
                                          std::int64_t samples) {
  std::vector<WaterfallGroup> chosen;
  for (const int index : sample_group_indices(groups, samples, 8)) chosen.push_back(groups[index]);
  return chosen;
}

std::vector<WaterfallGroup> sample_baselines(std::span<const WaterfallGroup> groups) {
  constexpr std::int64_t kSamplesPerWindow = 50'000'000;
  constexpr std::int64_t kFewestCrosses = 8;
  constexpr std::int64_t kMostCrosses = 32;
  constexpr std::int64_t kCrossesPerAuto = 4;
  std::map<std::pair<WaterfallAxes::Window, bool>, std::vector<int>> kinds;
  for (int index = 0; index < std::ssize(groups); ++index) {
    const WaterfallAxes axes = groups[index].axes();
    if (axes.window) kinds[{*axes.window, axes.is_auto}].push_back(index);
  }
  const auto draw = [&](int index) {
    return Random(groups[index].baseline.ant1).keyed(groups[index].baseline.ant2).bits();
  };
  std::set<int> chosen;
  for (auto& [kind, members] : kinds) {
    std::ranges::stable_sort(members, {}, draw);
    const std::int64_t crosses =
        std::clamp(kSamplesPerWindow / samples_of(groups.subspan(members.front(), 1)),
                   kFewestCrosses, kMostCrosses);
    const std::int64_t most = kind.second ? divide_up(crosses, kCrossesPerAuto) + 1 : crosses;
    chosen.insert(members.begin(), members.begin() + std::min(most, std::ssize(members)));
  }
  std::vector<WaterfallGroup> some;
  some.reserve(chosen.size());
  for (const int index : chosen) some.push_back(groups[index]);
  return some;
}

}  // namespace rfiscope
