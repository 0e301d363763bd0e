#include "stages/roles.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// One more than the index of the last enabled stage that `matches`; 0 if there is none.
template <class Predicate>
int up_to_last(std::span<const Stage> stages, Predicate matches) {
  auto count = static_cast<int>(stages.size());
  while (count > 0 && !(stages[count - 1].enabled && matches(stages[count - 1]))) --count;
  return count;
}

bool changes_labels(const Stage& stage) {
  return stage.type->changes_labels();
}

bool augments_or_selects(const Stage& stage) {
  return stage.type->role == Role::augments || stage.type->role == Role::selects;
}

}  // namespace

int usual_place(std::span<const Stage> stages, const StageType& type) {
  const auto rank = [](const StageType& of) {
    return std::ranges::find(all_stages(), of.name, &StageType::name);
  };
  const auto later = [&](const Stage& stage) { return rank(*stage.type) > rank(type); };
  const auto place = static_cast<int>(std::ranges::find_if(stages, later) - stages.begin());
  return type.role == Role::refines_labels ? std::max(place, up_to_last(stages, changes_labels))
                                           : place;
}

Topic topic_of(const StageType& type) {
  if (type.role == Role::transforms) return type.topic;
  return type.changes_labels() ? Topic::labels : Topic::training;
}

int labelling_stages(const Pipeline& pipeline) {
  return up_to_last(pipeline.stages, changes_labels);
}

int label_reading_stages(const Pipeline& pipeline) {
  return up_to_last(pipeline.stages, [](const Stage& stage) {
    return stage.type->reads_labels != nullptr && stage.type->reads_labels(stage);
  });
}

int baseline_stages(const Pipeline& pipeline) {
  return up_to_last(pipeline.stages, [](const Stage& stage) {
    const Scope scope = stage.type->scope(stage);
    return scope == Scope::baseline || scope == Scope::baseline_and_observation;
  });
}

bool has_enabled(const Pipeline& pipeline, Role role) {
  return up_to_last(pipeline.stages, [=](const Stage& stage) { return stage.type->role == role; }) >
         0;
}

bool needs_weights(const Pipeline& pipeline) {
  return up_to_last(pipeline.stages, [](const Stage& stage) {
           return stage.type->reads_weights != nullptr && stage.type->reads_weights(stage);
         }) > 0;
}

bool takes_ffts(const Pipeline& pipeline) {
  return up_to_last(pipeline.stages, [](const Stage& stage) {
           return stage.type->takes_ffts != nullptr && stage.type->takes_ffts(stage);
         }) > 0;
}

std::optional<int> last_enabled(const Pipeline& pipeline, std::string_view type_name) {
  const int count =
      up_to_last(pipeline.stages, [&](const Stage& stage) { return stage.is(type_name); });
  return count > 0 ? std::optional(count - 1) : std::nullopt;
}

Pipeline for_inference(Pipeline pipeline) {
  const int labels_matter_until = label_reading_stages(pipeline);
  for (auto index = std::ssize(pipeline.stages); index-- > 0;) {
    const Stage& stage = pipeline.stages[index];
    if (augments_or_selects(stage) || stage.type->role == Role::injects_rfi ||
        (changes_labels(stage) && index >= labels_matter_until))
      pipeline.stages.erase(pipeline.stages.begin() + index);
  }
  return pipeline;
}

Pipeline for_evaluation(Pipeline pipeline) {
  for (Stage& stage : pipeline.stages) stage.enabled = stage.enabled && !augments_or_selects(stage);
  return pipeline;
}

}  // namespace rfiscope
