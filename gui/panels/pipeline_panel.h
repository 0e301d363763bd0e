// The pipeline as controls, with each warning and error shown on its stage.

#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QToolButton>

#include "gui/panels/stage_list.h"
#include "gui/state/workspace.h"

namespace rfiscope::gui {

class PipelinePanel : public QWidget {
  Q_OBJECT

 public:
  /// The `files` head the panel, and `new_draw` stands beside the seed.
  PipelinePanel(Workspace& workspace, const QList<QAction*>& files, QAction& new_draw);

  void unfold(int stage);

 signals:
  void refused(const QString& sentence);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  QLayout* make_header(const QList<QAction*>& files);
  QLayout* make_seed_row(QAction& new_draw);
  void refresh();
  QWidget* make_label_warning();
  void show_frame(const Frame& frame);
  void show_warnings();

  Workspace& workspace_;
  QScrollArea* scroller_ = nullptr;
  StageList* stages_;
  QLineEdit* seed_ = new QLineEdit;
  QToolButton* alarm_ = new QToolButton;  ///< Counts the warnings, and scrolls to the first.
  QLabel* label_warning_ = new QLabel;
  std::vector<StageInput> inputs_;
  std::vector<std::string> names_;  ///< The stages that the members below refer to.
  std::vector<StageWarning> warnings_;
  std::optional<StageWarning> error_;
  Advice advice_;
  Pipeline advised_on_;
  std::optional<double> stage_ms_;
};

}  // namespace rfiscope::gui
