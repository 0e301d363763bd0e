#pragma once

#include <optional>

#include "core/pipeline.h"

namespace rfiscope::gui {

/// The order in which the pipeline was changed and labels were painted.
class UndoStack {
 public:
  /// The pipeline to go back to, or none for a stroke, which the book of edits keeps.
  using Step = std::optional<Pipeline>;

  /// Changes of the pipeline are one step until this is called, so that a drag is.
  void close_step() { open_ = false; }
  void note_change(const Pipeline& before, const Pipeline& after);
  void note_stroke();
  void forget_strokes();

  bool can_undo() const { return !done_.empty(); }
  bool can_redo() const { return !undone_.empty(); }
  Step undo(const Pipeline& present) { return move(done_, undone_, present); }
  Step redo(const Pipeline& present) { return move(undone_, done_, present); }
  /// For a stroke that was painted before the window opened.
  void note_undone_stroke() { undone_.emplace_back(); }

 private:
  Step move(std::vector<Step>& from, std::vector<Step>& to, const Pipeline& present);
  void push(Step step);

  std::vector<Step> done_;
  std::vector<Step> undone_;
  bool open_ = false;
};

}  // namespace rfiscope::gui
