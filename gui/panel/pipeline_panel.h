#pragma once

#include <QScrollArea>

#include "gui/panel/stage_list.h"
#include "gui/workspace.h"

namespace rfiscope::gui {

/// The workspace's pipeline as controls, with each warning and error on its stage.
class PipelinePanel : public QScrollArea {
  Q_OBJECT

 public:
  explicit PipelinePanel(Workspace& workspace);

  QSize sizeHint() const override;

 signals:
  void refused(const QString& sentence);

 private:
  void refresh();
  void show_notices(std::span<const Notice> notices, const QColor& colour);

  Workspace& workspace_;
  StageList* stages_;
  std::vector<rfiscope::Shape> inputs_;
};

}  // namespace rfiscope::gui
