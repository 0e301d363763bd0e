// The tabs at the right of the window: the pipeline, the display, the Overview's findings, training
// and YAML.

#pragma once

#include <QTabWidget>

#include "gui/actions/network_actions.h"
#include "gui/actions/pipeline_actions.h"
#include "gui/panels/waterfall_chooser.h"

namespace rfiscope::gui {

class SidePanel : public QTabWidget {
  Q_OBJECT

 public:
  SidePanel(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages, PipelineActions& pipelines,
            WaterfallChooser& chooser, const QList<QAction*>& display_switches);

  /// Adds the tab that the network's jobs bring to the front.
  void add_network_tab(Workspace& workspace, NetworkJobs& jobs, NetworkActions& actions,
                       PageArea& pages);

  QSize sizeHint() const override;
};

}  // namespace rfiscope::gui
