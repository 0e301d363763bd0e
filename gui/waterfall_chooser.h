#pragma once

#include <QComboBox>
#include <QListView>
#include <QStringListModel>
#include <QToolBar>

#include "gui/workspace.h"

namespace rfiscope::gui {

/// The list of baselines, with the controls for polarisation and window. Changing one of the three
/// keeps the other two where it can.
class WaterfallChooser : public QListView {
  Q_OBJECT

 public:
  explicit WaterfallChooser(Workspace& workspace);

  void add_controls(QToolBar& bar);
  void step(int baselines);
  QSize sizeHint() const override;

 private:
  void list_baselines();
  void show_choice();
  void choose(int row, int spw, const QString& pol);

  Workspace& workspace_;
  QStringListModel names_;
  std::vector<std::vector<int>> groups_of_row_;  ///< One for each window.
  std::vector<int> row_of_group_;
  bool showing_ = false;
  QComboBox* pols_ = new QComboBox(this);
  QComboBox* spws_ = new QComboBox(this);
};

}  // namespace rfiscope::gui
