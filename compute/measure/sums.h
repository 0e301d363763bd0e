#pragma once

#include "primitives/backend.h"

namespace rfiscope {

/// Of the valid samples of one real plane of a batch that exceed `above`.
Sums sum_up(Backend& backend, const Batch& batch, int plane, float above = -INFINITY);

/// The sums of each `step` rows of a rectangle of one real image, or along kColAxis of its columns.
std::vector<SumsByLabel> sum_lines(Backend& backend, const Batch& image, const Mark* labels,
                                   Span rows, Span cols, int axis, int step);

/// How many of the valid samples have each value of a byte.
std::vector<unsigned long long> tally(Backend& backend, const Mark* marks, const Note* bytes,
                                      std::int64_t samples);

}  // namespace rfiscope
