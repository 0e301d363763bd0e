// The Pipeline menu. It also tracks where the pipeline came from and whether it is saved.

#pragma once

#include <QMenu>

#include "gui/state/background_jobs.h"
#include "gui/views/page_area.h"

namespace rfiscope::gui {

class PipelineActions : public QObject {
  Q_OBJECT

 public:
  /// `origin` is the preset or file that the workspace's pipeline was loaded from.
  PipelineActions(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages, QMenu& menu,
                  std::string origin);

  const std::string& origin() const { return origin_; }
  bool unsaved() const { return workspace_.pipeline() != saved_; }

  /// Checked while the pipeline has a flagger that is on.
  QAction& finding() { return *find_; }
  /// The checkable action that shows the deform handles.
  QAction& deforming() { return *deform_; }
  QAction& fitting() { return *fit_->menuAction(); }
  QAction& presets() { return *presets_->menuAction(); }
  QAction& saving() { return *save_; }
  QAction& new_draw() { return *new_draw_; }

  void load(const QString& preset_or_path);
  /// Takes a pipeline that was once loaded from `origin`, and may have changed since.
  void take(const Pipeline& pipeline, const std::string& origin);
  /// Offers to save an unsaved pipeline. Returns false if the user cancels or the save fails.
  bool may_leave();

 signals:
  void flagger_switched_on(int stage);

 private:
  void add_fit_menu(QMenu& pipeline_menu, BackgroundJobs& jobs);
  void find_rfi(bool on);
  bool save_as();
  void save_config();

  Workspace& workspace_;
  PageArea& pages_;
  std::string origin_;
  Pipeline saved_;
  QMenu* presets_ = nullptr;
  QMenu* fit_ = nullptr;
  QAction* save_ = nullptr;
  QAction* deform_ = nullptr;
  QAction* find_ = nullptr;
  QAction* new_draw_ = nullptr;
};

}  // namespace rfiscope::gui
