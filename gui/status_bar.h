#pragma once

#include <QLabel>
#include <QStatusBar>

#include "gui/view/waterfall_view.h"
#include "gui/workspace.h"

namespace rfiscope::gui {

/// The cursor's readout, an export's progress, and what computed and drew the frame.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  StatusBar(Workspace& workspace, const WaterfallView& view);

 signals:
  void export_cancelled();

 private:
  void add_reading_progress(Workspace& workspace);
  void add_export_progress(Workspace& workspace);
};

}  // namespace rfiscope::gui
