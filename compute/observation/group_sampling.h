// Picks a repeatable sample of an observation's groups, for estimates that need not read them all.

#pragma once

#include "observation/waterfall_group.h"

namespace rfiscope {

/// Picks groups spread over an observation, in order: about `samples` in total, but at least
/// `fewest`.
std::vector<int> sample_group_indices(std::span<const WaterfallGroup> groups, std::int64_t samples,
                                      std::int64_t fewest);
/// Returns at least eight such groups.
std::vector<WaterfallGroup> sample_groups(std::span<const WaterfallGroup> groups,
                                          std::int64_t samples);

/// Picks a bounded number of baselines from each spectral window, the same ones on every call. Data
/// without baselines are left out.
std::vector<WaterfallGroup> sample_baselines(std::span<const WaterfallGroup> groups);

}  // namespace rfiscope
