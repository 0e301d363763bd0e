#pragma once

#include <QLineEdit>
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
  QLayout* make_seed_row();
  void refresh();
  void show_notices(std::span<const Notice> notices, const QColor& colour);

  Workspace& workspace_;
  StageList* stages_;
  QLineEdit* seed_ = new QLineEdit;
  std::vector<StageInput> inputs_;
};

}  // namespace rfiscope::gui
