#include "observation/label_matching.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/error.h"
#include "core/utc.h"

namespace rfiscope {
namespace {

/// The greatest difference between two roundings of one Julian date to a double.
constexpr double kRoundingDays = 45e-6 / kDaySeconds;

/// The distance to the nearer neighbour, so that a gap beside a sample does not count.
double step_at(const Axis& axis, int index) {
  return std::min(index > 0 ? std::abs(axis.step_to(index)) : INFINITY,
                  index + 1 < axis.size() ? std::abs(axis.step_to(index + 1)) : INFINITY);
}

/// Whether any of the first 64 times has digits beyond a double's.
bool is_precise(const Axis& times) {
  return std::ranges::any_of(std::views::iota(0, std::min(times.size(), 64)),
                             [&](int i) { return times.exact(i) != times[i]; });
}

/// A right `guess` saves the search.
int nearest_time(const Axis& times, PreciseCoordinate jd, int guess) {
  const auto all = std::views::iota(0, times.size() - 1);
  const auto is_past = [&](int i) { return times.exact(i) + times.exact(i + 1) < 2 * jd; };
  if (guess > 0 && guess + 1 < times.size() && is_past(guess - 1) && !is_past(guess)) return guess;
  return static_cast<int>(std::ranges::partition_point(all, is_past) - all.begin());
}

bool is_at(const Axis& frequencies, int channel, double hertz) {
  const double slack =
      frequencies.size() > 1 ? step_at(frequencies, channel) / 10 : 1e-7 * std::abs(hertz);
  return std::abs(frequencies[channel] - hertz) <= slack;
}

std::optional<ChannelMatch> match_in(const Axis& theirs, const Axis& ours, Span wanted) {
  const auto begins_at = [&](int first) {
    return std::ranges::all_of(std::views::iota(0, wanted.count), [&](int i) {
      return is_at(theirs, first + i, ours[wanted.first + i]);
    });
  };
  // Try the same channel numbers first, since a band may repeat a frequency, as e-Callisto's do.
  if (theirs.size() == ours.size() && begins_at(wanted.first))
    return ChannelMatch{.channels = wanted};
  // An even axis may be too long to search.
  const double likely =
      theirs.step() != 0 ? (ours[wanted.first] - theirs.front()) / theirs.step() - 1 : 0;
  for (auto first = static_cast<int>(std::clamp<double>(likely, 0, theirs.size()));
       first + wanted.count <= theirs.size(); ++first) {
    if (begins_at(first)) return ChannelMatch{.channels = {first, wanted.count}};
  }

  std::vector<int> ascending(theirs.size());
  std::iota(ascending.begin(), ascending.end(), 0);
  std::ranges::sort(ascending, {}, [&](int channel) { return theirs[channel]; });
  ChannelMatch match{.channels = {0, theirs.size()}};
  for (int own = wanted.first; own < wanted.end(); ++own) {
    const auto found = std::ranges::partition_point(ascending, [&](int channel) {
      return theirs[channel] < ours[own] && !is_at(theirs, channel, ours[own]);
    });
    if (found == ascending.end() || !is_at(theirs, *found, ours[own])) return std::nullopt;
    match.places.push_back(*found);
  }
  return match;
}

/// The numbers of the data's windows that have this band's frequencies and this polarisation.
std::vector<int> twins_of(const Catalogue& data, const Band& band, const std::string& pol) {
  const Axis& ours = band.frequencies_hz;
  std::vector<int> ids;
  for (const Band& other : data.bands) {
    const Axis& theirs = other.frequencies_hz;
    if (theirs.size() == ours.size() && is_at(theirs, 0, ours.front()) &&
        is_at(theirs, theirs.size() - 1, ours.back()) && std::ranges::count(other.pols, pol) > 0 &&
        std::ranges::count(ids, other.id()) == 0)
      ids.push_back(other.id());
  }
  return ids;
}

}  // namespace

std::vector<int> match_times(const Catalogue& labels, const Axis& theirs, const Catalogue& data,
                             const Axis& ours, Span times) {
  const double rounding = is_precise(theirs) ? 0 : kRoundingDays;
  const auto in_utc = [&](int time) {
    return ours.exact(time) - data.time_scale.days_ahead(ours[time]);
  };
  std::vector<int> found(times.count, -1);
  if (!labels.time_ranges.empty()) {
    for (int i = 0; i < times.count; ++i) {
      const auto jd = static_cast<double>(in_utc(times.first + i));
      const auto range =
          std::ranges::lower_bound(labels.time_ranges, jd - rounding, {}, &Range::high);
      if (range != labels.time_ranges.end() && range->low <= jd + rounding)
        found[i] = static_cast<int>(range - labels.time_ranges.begin());
    }
    return found;
  }
  if (ours.size() > 1 && ours.spacing() < 2 * rounding) {
    // Rounding hides the time step, so match by index. That needs labels for the whole file.
    if (theirs.size() != ours.size() || std::abs(theirs.exact(0) - in_utc(0)) > rounding) {
      throw Error(
          "The Julian dates of {} cannot tell the samples of {} apart; flag that file again, or "
          "give its labels as .npy.",
          labels.name, data.name);
    }
    std::iota(found.begin(), found.end(), times.first);
    return found;
  }
  for (int time = times.first, nearest = -1; time < times.end(); ++time) {
    const PreciseCoordinate jd = in_utc(time);
    nearest = nearest_time(theirs, jd, nearest + 1);
    // Labels with a single time have no step, so use the data's.
    const double step = theirs.size() > 1 ? step_at(theirs, nearest)
                                          : std::min(step_at(ours, time), 1 / kDaySeconds);
    if (std::abs(theirs.exact(nearest) - jd) <= std::max(step / 10, rounding))
      found[time - times.first] = nearest;
  }
  return found;
}

std::vector<ChannelMatch> match_channels(const Catalogue& labels, const Axis& ours, Span channels) {
  std::vector<ChannelMatch> matches;
  for (int band = 0; band < std::ssize(labels.bands); ++band) {
    if (auto match = match_in(labels.bands[band].frequencies_hz, ours, channels))
      matches.emplace_back(std::move(*match)).band = band;
  }
  return matches;
}

const ChannelMatch* choose_window(const Catalogue& labels, std::vector<const ChannelMatch*> matches,
                                  const Catalogue& data, const Band& band, const std::string& pol) {
  const auto difference = [&](const ChannelMatch* match) {
    return std::pair(
        std::abs(labels.bands[match->band].frequencies_hz.size() - band.frequencies_hz.size()),
        !match->places.empty());
  };
  const auto least = difference(std::ranges::min(matches, {}, difference));
  std::erase_if(matches, [&](const ChannelMatch* match) { return difference(match) != least; });

  const std::vector<int> twins = twins_of(data, band, pol);
  // Flags for a whole array or an antenna go by frequency alone.
  const bool by_baseline = labels.tracks.front().baseline.ant2 >= 0;
  if (matches.size() == 1 && (twins.size() == 1 || !by_baseline)) return matches.front();
  const auto id_of = [&](const ChannelMatch* match) { return labels.bands[match->band].id(); };
  // If the label file has all the twins but numbers them differently, match them by order.
  if (matches.size() == twins.size() && !std::ranges::is_permutation(matches, twins, {}, id_of))
    return matches[std::ranges::find(twins, band.id()) - twins.begin()];
  const auto same = std::ranges::find(matches, band.id(), id_of);
  return same == matches.end() ? nullptr : *same;
}

}  // namespace rfiscope
