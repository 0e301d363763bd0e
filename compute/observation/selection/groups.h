// Applies a Selection to the files, which gives the waterfall groups to process.

#pragma once

#include "observation/selection/selection.h"
#include "observation/series.h"
#include "observation/waterfall_group.h"

namespace rfiscope {

struct SelectedGroups {
  std::vector<WaterfallGroup> groups;  ///< Sorted by series, window and baseline. Never empty.
  /// Bounds the shapes of all the waterfalls in the selected times and frequencies, so that a
  /// choice of baselines or windows changes no patch's size.
  Shape largest;
};

Error too_many_to_index(const Catalogue& file, std::int64_t memory);

/// Throws an Error that lists what exists, if a part of the selection matches nothing. The groups
/// may take up to `memory` bytes.
SelectedGroups select_groups(std::span<const Catalogue* const> files,
                             std::span<const Series> all_series, const Selection& selection,
                             std::int64_t memory, std::vector<std::string>& warnings);

}  // namespace rfiscope
