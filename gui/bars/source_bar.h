// The bar for an open dataset (to choose its split), or for predictions or a network (to set the
// threshold).

#pragma once

#include <QComboBox>
#include <QLabel>
#include <QToolButton>

#include "gui/panels/parameter_editor.h"
#include "gui/state/workspace.h"

namespace rfiscope::gui {

class SourceBar : public QWidget {
  Q_OBJECT

 public:
  explicit SourceBar(Workspace& workspace);

 private:
  void refresh();
  void close_source();

  Workspace& workspace_;
  QLabel* name_ = new QLabel;
  QComboBox* split_ = new QComboBox;
  QToolButton* close_ = new QToolButton;
  ParameterEditor* threshold_;
};

}  // namespace rfiscope::gui
