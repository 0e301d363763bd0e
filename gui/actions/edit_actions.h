// The Edit menu. It also filters input events, so that each click, drag or key is one undo step.

#pragma once

#include "gui/actions/pipeline_actions.h"

namespace rfiscope::gui {

class EditActions : public QObject {
  Q_OBJECT

 public:
  /// Undo also removes edits from earlier sessions while `painting` is checked.
  EditActions(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages,
              const PipelineActions& pipelines, const QAction& painting, QMenu& menu);

  QAction& undoing() { return *undo_; }
  QAction& redoing() { return *redo_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  Workspace& workspace_;
  QAction* undo_;
  QAction* redo_;
  bool wheeling_ = false;
};

}  // namespace rfiscope::gui
