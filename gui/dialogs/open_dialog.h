// The dialog that opens files, and the directories that stand for one: Measurement Sets and
// datasets.

#pragma once

#include <QFileDialog>

namespace rfiscope::gui {

class OpenDialog : public QFileDialog {
  Q_OBJECT

 public:
  /// Returns the chosen paths, which are none if the user cancels.
  static QStringList ask(QWidget* parent, const QString& title);

  void accept() override;

 private:
  OpenDialog(QWidget* parent, const QString& title);
  void finish(const QStringList& paths);

  QStringList chosen_;
};

}  // namespace rfiscope::gui
