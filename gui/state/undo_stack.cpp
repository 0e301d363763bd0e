#include "gui/state/undo_stack.h"

#include <utility>

namespace rfiscope::gui {

void UndoStack::record(Step step) {
  constexpr std::size_t kMostSteps = 1000;
  if (done_.size() == kMostSteps) done_.erase(done_.begin());
  done_.push_back(std::move(step));
  undone_.clear();
  open_ = false;
}

void UndoStack::record_change(const Pipeline& before, const Pipeline& after) {
  if (before == after) return;
  if (!open_) {
    record(before);
    open_ = true;
  } else if (std::get<Pipeline>(done_.back()) == after) {
    done_.pop_back();
    open_ = false;
  }
}

auto UndoStack::move(std::vector<Step>& from, std::vector<Step>& to, const Present& present)
    -> Step {
  Step step = std::move(from.back());
  from.pop_back();
  Step& replaced = to.emplace_back(Stroke());
  if (std::holds_alternative<Pipeline>(step)) replaced = present.pipeline;
  if (std::holds_alternative<Exclusion>(step)) replaced = present.exclusion;
  open_ = false;
  return step;
}

}  // namespace rfiscope::gui
