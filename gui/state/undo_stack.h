// One undo history for pipeline changes, painted strokes and excluded antennas.

#pragma once

#include <variant>

#include "core/pipeline.h"

namespace rfiscope::gui {

class UndoStack {
 public:
  /// EditBook stores the stroke itself.
  struct Stroke {};
  struct Exclusion {
    std::string antennas;  ///< As --exclude-antenna takes them.
  };
  /// What to go back to.
  using Step = std::variant<Stroke, Pipeline, Exclusion>;
  /// What the steps replace.
  struct Present {
    Pipeline pipeline;
    Exclusion exclusion;
  };

  /// Pipeline changes merge into one step until this is called, so that a drag is undone at once.
  void close_step() { open_ = false; }
  void record_change(const Pipeline& before, const Pipeline& after);
  void record(Step step);
  template <class Kind>
  void forget() {
    for (std::vector<Step>* steps : {&done_, &undone_})
      std::erase_if(*steps, [](const Step& step) { return std::holds_alternative<Kind>(step); });
  }

  bool can_undo() const { return !done_.empty(); }
  bool can_redo() const { return !undone_.empty(); }
  Step undo(const Present& present) { return move(done_, undone_, present); }
  Step redo(const Present& present) { return move(undone_, done_, present); }
  /// Makes it possible to redo a stroke from an earlier session that has just been undone.
  void record_undone_stroke() { undone_.emplace_back(Stroke()); }

 private:
  Step move(std::vector<Step>& from, std::vector<Step>& to, const Present& present);

  std::vector<Step> done_;
  std::vector<Step> undone_;
  bool open_ = false;
};

}  // namespace rfiscope::gui
