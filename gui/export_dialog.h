#pragma once

#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>

#include "gui/state/errands.h"

namespace rfiscope::gui {

/// Asks what to export and where, says what that will make, and starts it.
class ExportDialog : public QDialog {
  Q_OBJECT

 public:
  ExportDialog(Workspace& workspace, Errands& errands, QWidget* parent);

  void accept() override;

 private:
  struct Scope {
    Selection selection;
    std::vector<Group> groups;
  };

  void add_scopes();
  void browse();
  void show_forecast();

  Workspace& workspace_;
  Errands& errands_;
  std::vector<Scope> scopes_;
  QComboBox* scope_ = new QComboBox;
  QLineEdit* output_ = new QLineEdit;
  QLabel* forecast_ = new QLabel;
  QPushButton* start_ = nullptr;
};

}  // namespace rfiscope::gui
