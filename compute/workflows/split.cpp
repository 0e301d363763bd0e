#include "workflows/split.h"

#include <algorithm>

#include "core/random.h"
#include "core/text.h"
#include "observation/edits.h"

namespace rfiscope {
namespace {

using Splits = std::vector<std::vector<WaterfallGroup>>;

/// Assigns `count` consecutive items to the splits, and returns the split of each.
std::vector<int> deal(const Splitting& splitting, std::int64_t count, const char* noun,
                      const char* remedy) {
  if (count < std::ssize(splitting.shares))
    throw Error("{} cannot fill {} splits; {}.", count_of(count, noun), splitting.shares.size(),
                remedy);
  std::vector<int> splits;
  for (int split = 0; const std::int64_t own : splitting.apportion(count))
    splits.insert(splits.end(), own, split++);
  return splits;
}

void add_times(std::vector<WaterfallGroup>& split, const WaterfallGroup& group, Span times) {
  times = times.within({0, group.times_jd.size()});
  if (times.count > 0)
    split.push_back(group.part({0, times.first}, {group.channels.count, times.count}));
}

void split_by_time(const Observation& observation, const std::vector<WaterfallGroup>& groups,
                   const Splitting& splitting, Splits& splits) {
  std::map<int, std::vector<int>> members_of_series;
  for (int index = 0; const WaterfallGroup& group : groups)
    members_of_series[group.series].push_back(index++);
  for (const auto& [series, members] : members_of_series) {
    const Axis times = group_with_all_times(groups, members).times_jd;
    const int gap = splitting.gap.value_or(std::max(1, times.size() / 100));
    const std::int64_t left = times.size() - gap * (std::ssize(splits) - 1);
    if (left < std::ssize(splits)) {
      throw Error(
          "{} has {}, too few for {} splits with a gap of {} between them; split by file or by "
          "baseline.",
          observation.name_of_files(groups[members.front()]), count_of(times.size(), "time"),
          splits.size(), gap);
    }
    const std::vector<std::int64_t> lengths = splitting.apportion(left);
    for (int split = 0, first = 0; split < std::ssize(splits); ++split) {
      const Span block{first, static_cast<int>(lengths[split])};
      first = block.end() + gap;
      for (const int member : members) {
        const Axis& own = groups[member].times_jd;
        add_times(splits[split], groups[member],
                  own.size() == times.size() || !own.known()
                      ? block
                      : times_between(own, {times[block.first], times[block.end() - 1]}));
      }
    }
  }
}

void split_by_file(const Observation& observation, const std::vector<WaterfallGroup>& groups,
                   const Splitting& splitting, Splits& splits) {
  std::set<int> used;
  for (const WaterfallGroup& group : groups) {
    for (const Segment& segment : group.segments) used.insert(segment.file);
  }
  // Neighbours in time stay together.
  const std::vector<int> dealt =
      deal(splitting, std::ssize(used), "file", "give more, or split by time");
  std::map<int, int> split_of_file;
  for (const Series& series : observation.series()) {
    for (const int file : series) {
      if (used.contains(file)) split_of_file.emplace(file, dealt[split_of_file.size()]);
    }
  }
  for (const WaterfallGroup& group : groups) {
    std::vector<Span> times(splits.size());
    for (int first = 0; const Segment& segment : group.segments) {
      Span& own = times[split_of_file[segment.file]];
      own = {own.count == 0 ? first : own.first, own.count + segment.times.count};
      first += segment.times.count;
    }
    for (std::size_t split = 0; split < splits.size(); ++split)
      add_times(splits[split], group, times[split]);
  }
}

void split_by_baseline(const std::vector<WaterfallGroup>& groups, const Splitting& splitting,
                       std::uint32_t seed, Splits& splits) {
  const auto sort_key_of = [seed](const WaterfallGroup& group) {
    const auto [ant1, ant2] = std::min(group.baseline, group.baseline.reversed());
    return Random(seed)
        .keyed("split")
        .keyed(ant1)
        .keyed(ant2)
        .keyed(group.baseline.known() ? 0 : group.index)
        .bits();
  };
  std::map<std::uint64_t, int> split_of_sort_key;
  for (const WaterfallGroup& group : groups) split_of_sort_key[sort_key_of(group)];
  const std::vector<int> dealt =
      deal(splitting, std::ssize(split_of_sort_key), "baseline", "select more, or split by time");
  for (int index = 0; auto& [sort_key, split] : split_of_sort_key) split = dealt[index++];
  for (const WaterfallGroup& group : groups)
    splits[split_of_sort_key[sort_key_of(group)]].push_back(group);
}

}  // namespace

auto Splitting::parse_shares(const std::string& text) -> std::vector<Share> {
  const auto plain = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '_' || letter == '-');
  };
  std::vector<Share> shares;
  double sum = 0;
  for (const std::string& entry : split(text, ',')) {
    const std::vector<std::string> halves = split(entry, '=');
    const double share = halves.size() == 2 ? parse_number(halves[1]).value_or(0) : 0;
    if (share <= 0 || halves[0].empty() || !std::ranges::all_of(halves[0], plain))
      throw UsageError(
          "--split has '{}'; expected names with shares above 0, such as "
          "train=0.8,val=0.1,test=0.1.",
          entry);
    if (std::ranges::count(shares, halves[0], &Share::name) > 0 || halves[0] == "sources")
      throw UsageError("--split cannot use the name '{}' here; choose another.", halves[0]);
    shares.push_back({halves[0], share});
    sum += share;
  }
  if (std::abs(sum - 1) > 0.011)
    throw UsageError("The shares of --split add up to {:.4g}; expected 1.", sum);
  for (Share& share : shares) share.share /= sum;
  return shares;
}

std::string Splitting::shares_in_words() const {
  std::string text;
  for (const auto& [name, share] : shares)
    text += fmt::format("{}{}={:.9g}", text.empty() ? "" : ",", name, share);
  return text;
}

std::vector<std::int64_t> Splitting::apportion(std::int64_t total) const {
  std::vector<std::int64_t> counts;
  double sum = 0;
  for (std::int64_t dealt = 0; const Share& share : shares) {
    sum += share.share;
    const std::int64_t later = std::ssize(shares) - std::ssize(counts) - 1;
    const std::int64_t end = std::max(
        dealt + 1,
        std::min<std::int64_t>(std::llround(sum * static_cast<double>(total)), total - later));
    counts.push_back(end - dealt);
    dealt = end;
  }
  return counts;
}

Splits split_groups(const Observation& observation, const std::vector<WaterfallGroup>& groups,
                    const Splitting& splitting, std::uint32_t seed) {
  if (splitting.shares.empty()) return {groups};
  Splits splits(splitting.shares.size());
  if (splitting.by == Splitting::By::time) split_by_time(observation, groups, splitting, splits);
  if (splitting.by == Splitting::By::file) split_by_file(observation, groups, splitting, splits);
  if (splitting.by == Splitting::By::baseline) split_by_baseline(groups, splitting, seed, splits);
  return splits;
}

Span share_of(std::span<const WaterfallGroup> groups, Shard shard) {
  const auto all = static_cast<double>(samples_of(groups));
  int first = 0;
  int end = 0;
  for (double before = 0; const WaterfallGroup& group : groups) {
    const auto own = static_cast<double>(samples_of({&group, 1}));
    const auto owner = static_cast<int>((before + own / 2) / all * shard.count);
    before += own;
    first += owner < shard.index ? 1 : 0;
    end += owner <= shard.index ? 1 : 0;
  }
  return {first, end - first};
}

}  // namespace rfiscope
