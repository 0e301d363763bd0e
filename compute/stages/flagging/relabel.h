#pragma once

#include "stages/stages.h"

namespace rfiscope::stages {

/// The key `combine` that flaggers share.
Parameter combine_parameter();

/// Gives a resolved flow the labels that a flagger has found, as far as the edits let it.
/// `found` is what it would have found without the file's labels, if that differs.
void relabel(Flow& flow, bool replace, const Buffer<Mark>& labels,
             const Buffer<Mark>& found = nullptr);

}  // namespace rfiscope::stages
