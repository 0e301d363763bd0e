#include "observation/series.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/text.h"

namespace rfiscope {
namespace {

bool same_channels(const Band& a, const Band& b) {
  const Axis& ours = a.frequencies_hz;
  const Axis& theirs = b.frequencies_hz;
  if (a.spw != b.spw || ours.size() != theirs.size()) return false;
  if (ours == theirs) return true;
  const double slack =
      ours.size() > 1 ? std::abs(ours[1] - ours[0]) / 100 : 1e-8 * std::abs(ours[0]);
  for (int i = 0; i < ours.size(); ++i) {
    if (std::abs(ours[i] - theirs[i]) > slack) return false;
  }
  return true;
}

bool same_baseline(const BaselineTrack& a, const BaselineTrack& b) {
  return a.band == b.band && a.baseline == b.baseline && a.index == b.index;
}

/// Whether every antenna that is in both maps has the same name in both.
bool agree(const std::map<int, std::string>& ours, const std::map<int, std::string>& theirs) {
  return std::ranges::all_of(ours, [&](const auto& entry) {
    const auto other = theirs.find(entry.first);
    return other == theirs.end() || other->second == entry.second;
  });
}

/// Why two files cannot be joined, from the smallest difference to the greatest.
enum class Mismatch : std::uint8_t {
  none,
  times,
  rate,
  scale,
  telescope,
  antennas,
  baselines,
  pols,
  channels,
  kind
};

Mismatch mismatch_of(const Catalogue& earlier, const Catalogue& later) {
  using std::ranges::equal;
  const bool flags_and_data = earlier.holds_flags() != later.holds_flags();
  if (earlier.complex != later.complex || earlier.integers != later.integers || flags_and_data)
    return Mismatch::kind;
  if (!equal(earlier.bands, later.bands, same_channels)) return Mismatch::channels;
  if (!equal(earlier.bands, later.bands, {}, &Band::pols, &Band::pols)) return Mismatch::pols;
  if ((earlier.tracks != later.tracks && !equal(earlier.tracks, later.tracks, same_baseline)) ||
      earlier.variants != later.variants)
    return Mismatch::baselines;
  if (!agree(earlier.antenna_names, later.antenna_names)) return Mismatch::antennas;
  if (earlier.telescope && later.telescope &&
      lower_case(*earlier.telescope) != lower_case(*later.telescope))
    return Mismatch::telescope;
  if (earlier.time_scale.kind != later.time_scale.kind) return Mismatch::scale;
  if (earlier.times_jd.step() != later.times_jd.step()) return Mismatch::rate;
  const PreciseCoordinate end = earlier.times_jd.exact(earlier.times_jd.size() - 1);
  return later.times_jd.exact(0) > end ? Mismatch::none : Mismatch::times;
}

}  // namespace

bool can_join(const Catalogue& a, const Catalogue& b) {
  return a.times_jd.known() && b.times_jd.known() &&
         (mismatch_of(a, b) == Mismatch::none || mismatch_of(b, a) == Mismatch::none);
}

std::vector<Series> join_in_time(std::span<const Catalogue* const> files,
                                 std::vector<std::string>& warnings) {
  constexpr std::array kReasons{"",
                                "their times overlap",
                                "they are sampled at other rates",
                                "their times are on other scales",
                                "they are from other telescopes",
                                "their antennas have other names",
                                "their baselines differ",
                                "their polarisations differ",
                                "their channels differ",
                                "they hold other kinds of data"};
  std::vector<int> order(files.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int file) { return files[file]->times_jd.exact(0); });

  std::vector<Series> all;
  std::vector<Series> timeless;
  for (const int file : order) {
    if (!files[file]->times_jd.known()) {
      timeless.push_back({file});
      continue;
    }
    const auto mismatch = [&](const Series& series) {
      return mismatch_of(*files[series.back()], *files[file]);
    };
    const auto nearest = std::ranges::min_element(all, {}, mismatch);
    if (nearest != all.end() && mismatch(*nearest) == Mismatch::none) {
      nearest->push_back(file);
      continue;
    }
    if (nearest != all.end()) {
      warnings.push_back(fmt::format("{} is not joined to {}, because {}.", files[file]->name,
                                     files[nearest->back()]->name,
                                     kReasons.at(static_cast<int>(mismatch(*nearest)))));
    }
    all.push_back({file});
  }
  if (!timeless.empty() && files.size() > 1) {
    warnings.push_back(
        fmt::format("Plain arrays such as {} are not joined, because they have no times.",
                    files[timeless.front().front()]->name));
  }
  all.insert(all.end(), timeless.begin(), timeless.end());
  std::ranges::sort(all, {}, [](const Series& series) { return std::ranges::min(series); });
  return all;
}

}  // namespace rfiscope
