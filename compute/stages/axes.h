// Resolves the axes that a stage's parameters name.

#pragma once

#include "stages/stage.h"

namespace rfiscope::stages {

/// Returns the Triple indices of the axes that a key lists by index or label, in the key's order.
std::vector<int> axes_of(const Stage& stage, const std::string& key, const PipelineBatch& batch);

/// Refuses images that `augment` has transposed. `needs` is the subject of the error's sentence.
void require_unturned(const PipelineBatch& batch, const std::string& needs);

/// Returns, for each image, the rows that lie in the bands that a key lists. A dry run gets none.
std::vector<std::vector<int>> rows_in_bands_of(const Stage& stage, const std::string& key,
                                               const PipelineBatch& batch);

}  // namespace rfiscope::stages
