#pragma once

#include <QLabel>
#include <QTabBar>

#include "gui/banner.h"
#include "gui/score_strip.h"
#include "gui/view/waterfall_view.h"
#include "gui/workspace.h"

namespace rfiscope::gui {

/// The middle of the window: the pages' tabs, the view, and the banner below it.
class PageArea : public QWidget {
  Q_OBJECT

 public:
  explicit PageArea(Workspace& workspace);

  WaterfallView& view() { return *view_; }
  Banner& banner() { return *banner_; }
  void show_page(Page page) { tabs_->setCurrentIndex(static_cast<int>(page)); }
  /// Shows or hides the handles that deform the picture.
  void set_deforming(bool on);
  /// Goes on to the next seed.
  void roll_dice();

 private:
  QWidget* make_patch_stepper();
  void step_patch(int by);
  void show_frame(const Frame& frame);
  /// Returns whether there are any.
  bool show_handles();

  Workspace& workspace_;
  WaterfallView* view_;
  QTabBar* tabs_ = new QTabBar;
  QLabel* patch_ = new QLabel;
  ScoreStrip* score_ = new ScoreStrip;
  Banner* banner_ = new Banner;
  bool deforming_ = false;
  bool stale_ = false;  ///< Whether the picture is of a pipeline that has since failed.
};

}  // namespace rfiscope::gui
