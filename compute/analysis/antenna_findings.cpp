#include "analysis/antenna_findings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/text.h"

namespace rfiscope {
namespace {

// An antenna stands out by this many robust deviations of the antennas, and at least by a floor.
constexpr double kDeviations = 5;
constexpr double kLeastDb = 2;
constexpr double kLeastShare = 0.1;
constexpr double kSilenceDb = -99;
/// With fewer, one bad partner would decide the median.
constexpr std::size_t kFewestBaselines = 3;

using ByAntenna = std::map<int, double>;

double middle_of(std::vector<double> values) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Returns the median of `measure`, where that is a number, over each antenna's cross-correlations.
template <class Measure>
ByAntenna medians_by_antenna(std::span<const BaselineSums> baselines, Measure measure) {
  std::map<int, std::vector<double>> values;
  for (const BaselineSums& sums : baselines) {
    const double value = measure(sums);
    if (!sums.baseline.is_cross() || std::isnan(value)) continue;
    for (const int antenna : {sums.baseline.ant1, sums.baseline.ant2})
      values[antenna].push_back(value);
  }
  ByAntenna medians;
  for (auto& [antenna, own] : values) {
    if (own.size() >= kFewestBaselines) medians[antenna] = middle_of(std::move(own));
  }
  return medians;
}

/// Each antenna's value less the median of them all, and how large that may be by chance.
struct Departures {
  Departures(ByAntenna values, double least) : of(std::move(values)) {
    constexpr double kDeviationsPerMad = 1.4826;
    const auto all = std::views::values(of);
    std::vector<double> distances(all.begin(), all.end());
    const double usual = middle_of(distances);
    for (double& value : all) value -= usual;
    for (double& distance : distances) distance = std::abs(distance - usual);
    limit = std::fmax(least, kDeviations * kDeviationsPerMad * middle_of(distances));
  }

  ByAntenna of;
  double limit;
};

/// What is odd about one antenna, and in which polarisations.
using Oddities = std::map<std::string, std::vector<std::string>>;

std::string in_words(const Oddities& oddities, std::size_t pols) {
  std::vector<std::string> phrases;
  for (const auto& [what, where] : oddities)
    phrases.push_back(where.size() == pols ? what : what + " in " + list_of(where, "and"));
  return fmt::format("{}", fmt::join(phrases, "; "));
}

double median_noise(std::span<const BaselineSums> baselines, bool of_crosses) {
  std::vector<double> noises;
  for (const BaselineSums& sums : baselines) {
    if (sums.baseline.is_cross() == of_crosses && sums.noise() > 0) noises.push_back(sums.noise());
  }
  return middle_of(std::move(noises));
}

}  // namespace

UsualNoise::UsualNoise(std::span<const BaselineSums> baselines)
    : of_crosses_(median_noise(baselines, true)), of_autos_(median_noise(baselines, false)) {}

double UsualNoise::db_of(const BaselineSums& sums) const {
  return sums.noise() == 0
             ? kSilenceDb
             : 10 * std::log10(sums.noise() / (sums.baseline.is_cross() ? of_crosses_ : of_autos_));
}

std::vector<RankedAntenna> rank_antennas(const WindowSurvey& window) {
  std::map<int, RankedAntenna> antennas;
  for (const auto& [antenna, occupancy] : window.antennas)
    antennas[antenna] = {antenna, occupancy.share()};

  std::map<int, Oddities> oddities;
  for (int pol = 0; const std::vector<BaselineSums>& baselines : window.baselines) {
    const std::string& name = window.whole.pols[pol++].name;
    const UsualNoise usual(baselines);
    const Departures noises(
        medians_by_antenna(baselines, [&](const BaselineSums& sums) { return usual.db_of(sums); }),
        kLeastDb);
    for (const auto& [antenna, db] : noises.of) {
      double& farthest = antennas[antenna].noise_db;
      if (std::isnan(farthest) || std::abs(db) > std::abs(farthest)) farthest = db;
      if (std::abs(db) > noises.limit)
        oddities[antenna][db > 0                ? "noisy"
                          : db < kSilenceDb / 2 ? "no signal"
                                                : "weak"]
            .push_back(name);
    }
    const ByAntenna shares = medians_by_antenna(
        baselines, [](const BaselineSums& sums) { return sums.occupancy.share(); });
    const Departures excesses(shares, kLeastShare);
    for (const auto& [antenna, excess] : excesses.of) {
      if (excess > excesses.limit)
        oddities[antenna][shares.at(antenna) == 1 ? "wholly labelled" : "much labelled"].push_back(
            name);
    }
  }

  std::vector<RankedAntenna> ranked;
  for (auto& [antenna, entry] : antennas) {
    entry.oddity = window.antennas.at(antenna).samples == 0
                       ? "no valid data"
                       : in_words(oddities[antenna], window.baselines.size());
    ranked.push_back(std::move(entry));
  }
  std::ranges::stable_partition(ranked,
                                [](const RankedAntenna& entry) { return !entry.oddity.empty(); });
  return ranked;
}

}  // namespace rfiscope
