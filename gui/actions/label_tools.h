// The Labels menu, and the toolbar that is shown while the user paints labels.

#pragma once

#include <QComboBox>
#include <QMenu>
#include <QSpinBox>

#include "gui/bars/main_bar.h"
#include "gui/state/background_jobs.h"
#include "gui/views/page_area.h"

namespace rfiscope::gui {

class LabelTools : public MainBar {
  Q_OBJECT

 public:
  LabelTools(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages, QMenu& menu);

  /// The checkable action that switches painting on.
  QAction& painting() { return *painting_; }
  QAction& saving() { return *saving_; }

 private:
  void add_brush_controls();
  void hand_over_brush();
  void take_stroke(const PaintTool::Stroke& stroke);
  void choose_edits_file();
  bool can_save_flags();
  void save_flags();
  void save_flags_in_place();

  Workspace& workspace_;
  BackgroundJobs& jobs_;
  PageArea& pages_;
  QAction* painting_;
  QAction* saving_ = nullptr;
  QAction* erase_ = nullptr;
  QComboBox* form_ = new QComboBox;
  QSpinBox* channels_ = new QSpinBox;
  QSpinBox* times_ = new QSpinBox;
  QComboBox* reach_ = new QComboBox;
};

}  // namespace rfiscope::gui
