#pragma once

#include <QLabel>
#include <QTabBar>

#include "gui/banner.h"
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

 private:
  QWidget* make_patch_stepper();
  void step_patch(int by);
  void show_frame(const Frame& frame);

  Workspace& workspace_;
  WaterfallView* view_;
  QTabBar* tabs_ = new QTabBar;
  QLabel* patch_ = new QLabel;
  Banner* banner_ = new Banner;
};

}  // namespace rfiscope::gui
