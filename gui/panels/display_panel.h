// The settings that change the picture, but never an export.

#pragma once

#include <QComboBox>
#include <QFormLayout>

#include "gui/state/workspace.h"

namespace rfiscope::gui {

class DisplayPanel : public QWidget {
  Q_OBJECT

 public:
  /// Each of the `switches` gets a check box.
  DisplayPanel(Workspace& workspace, const QList<QAction*>& switches);

 private:
  void change(const std::function<void(Display&)>& edit);
  QComboBox* add_combo_box(const QString& name, const QString& title, const QString& tip,
                           const QStringList& entries);
  template <class Enum>
  void add_choice(const QString& name, const QString& title, const QString& tip,
                  std::span<const char* const> words, Enum Display::* member);
  void add_opacity();
  void add_downsampling();
  void add_switch(QAction& action);

  Workspace& workspace_;
  QFormLayout* form_ = new QFormLayout(this);
};

}  // namespace rfiscope::gui
