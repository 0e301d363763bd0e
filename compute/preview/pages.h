#pragma once

#include "preview/results.h"

// Each gives a frame that has been begun the pictures of a page.

namespace rfiscope {

void add_channels(Frame& frame, Results& results, const Progress& progress);
void add_augmentations(Frame& frame, Results& results, const Progress& progress);
/// Without a pinned pipeline there are none.
void add_comparison(Frame& frame, Results& results, Results& pinned_results,
                    const Progress& progress);

/// The result's planes, with what the frame says of them: censuses, warnings and a stage's time.
std::vector<Picture> measured_planes(Frame& frame, Results& results, const Progress& progress);

}  // namespace rfiscope
