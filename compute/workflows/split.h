// Divides an observation into training, validation and test splits, and a split into shards.

#pragma once

#include "dataset/header.h"
#include "observation/observation.h"

namespace rfiscope {

struct Splitting {
  enum class By : std::uint8_t { time, file, baseline };
  static constexpr std::array kByNames{"time", "file", "baseline"};

  struct Share {
    std::string name;
    double share = 0;
  };

  std::vector<Share> shares;  ///< Empty for no splitting.
  By by = By::time;
  std::optional<int> gap;  ///< The times left out between blocks; by default a hundredth of all.

  /// Parses "train=0.8,val=0.1,test=0.1". Throws a UsageError.
  static std::vector<Share> parse_shares(const std::string& text);
  /// Returns the shares as `parse_shares` takes them.
  std::string shares_in_words() const;
  /// Divides `total` into whole numbers of at least 1, in proportion to the shares.
  std::vector<std::int64_t> apportion(std::int64_t total) const;
};

/// Returns the waterfalls of each split. Splitting comes before the pipeline, so that no view,
/// copy, overlap or statistic can leak a sample from one split into another.
std::vector<std::vector<WaterfallGroup>> split_groups(const Observation& observation,
                                                      const std::vector<WaterfallGroup>& groups,
                                                      const Splitting& splitting,
                                                      std::uint32_t seed);

/// Returns the consecutive groups that a shard exports. Shards get about equally many samples.
Span share_of(std::span<const WaterfallGroup> groups, Shard shard);

}  // namespace rfiscope
