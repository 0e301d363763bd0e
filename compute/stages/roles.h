// What follows for a whole pipeline from the roles and scopes that its stages declare.

#pragma once

#include <optional>

#include "stages/list.h"

namespace rfiscope {

/// The index at which a new stage goes: before the first that usually comes later.
int usual_place(std::span<const Stage> stages, const StageType& type);

Topic topic_of(const StageType& type);

/// Counts the stages up to and including the last enabled one that changes labels.
int labelling_stages(const Pipeline& pipeline);
/// Counts the stages up to and including the last enabled one whose values depend on labels.
int label_reading_stages(const Pipeline& pipeline);
/// Counts the stages up to and including the last enabled one that needs all the polarisations.
int baseline_stages(const Pipeline& pipeline);

bool has_enabled(const Pipeline& pipeline, Role role);

bool needs_weights(const Pipeline& pipeline);
bool takes_ffts(const Pipeline& pipeline);

std::optional<int> last_enabled(const Pipeline& pipeline, std::string_view type_name);

/// Removes what only training needs: the stages that augment, select or inject, and the flaggers
/// unless a later stage reads their labels.
Pipeline for_inference(Pipeline pipeline);
/// Switches off the stages that augment or select, for a validation or test split. Injected RFI and
/// the flaggers' labels stay, since they are the truth that a network is judged by.
Pipeline for_evaluation(Pipeline pipeline);

}  // namespace rfiscope
