// Functions that run a summing or counting job and wait for its result.

#pragma once

#include "core/label_info.h"
#include "primitives/backend.h"
#include "primitives/mask_counts.h"
#include "primitives/plane_statistics.h"
#include "primitives/statistics.h"

namespace rfiscope {

/// Sums the valid samples that exceed `above` in one real plane of a batch.
Sums sum_plane(Backend& backend, const Batch& batch, int plane, float above = -INFINITY);

/// Sums a rectangle of one real image in bands of `step` rows, or columns if `axis` is kColAxis.
std::vector<SumsByLabel> sum_lines(Backend& backend, const Batch& image, const MaskBits* labels,
                                   Span rows, Span cols, int axis, int step);

std::vector<MaskCounts> count_masks_of(Backend& backend, CountJob job);
/// The same for stored images, or cubes with all their slices.
std::vector<MaskCounts> count_whole_images(Backend& backend, Batch images, Zeros zeros);

/// Returns a 256-bin histogram of `bytes` over the valid samples.
std::vector<unsigned long long> tally(Backend& backend, const MaskBits* masks,
                                      const LabelInfo* bytes, std::int64_t samples);

}  // namespace rfiscope
