// The status bar: the cursor's readout, the progress of long jobs, the back end and its timing.

#pragma once

#include <QStatusBar>

#include "gui/state/background_jobs.h"
#include "gui/state/network_jobs.h"
#include "gui/views/waterfall_view.h"

namespace rfiscope::gui {

class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  StatusBar(Workspace& workspace, BackgroundJobs& jobs, NetworkJobs& networks,
            const WaterfallView& view);

 signals:
  void cancelled(const QString& sentence);

 private:
  void add_meter(Worker& worker, const QString& name, const QString& activity,
                 const QString& afterwards);
};

}  // namespace rfiscope::gui
