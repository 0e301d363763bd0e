// The pages' tabs, and beside them the controls of the current page.

#pragma once

#include <QComboBox>
#include <QLabel>
#include <QTabBar>
#include <QTimer>
#include <QToolButton>

#include "gui/state/workspace.h"

namespace rfiscope::gui {

class PageBar : public QWidget {
  Q_OBJECT

 public:
  explicit PageBar(Workspace& workspace);

  void show_frame(const Frame& frame);
  /// Moves by `by` patches, or in the gallery by that many pages.
  void step(int by);

 private:
  QToolButton* add_button(const QString& name, const QString& tip);
  void show_subject();
  void set_blinking(bool on);

  Workspace& workspace_;
  QTabBar* tabs_ = new QTabBar;
  QLabel* patch_ = new QLabel;
  QComboBox* order_ = new QComboBox;
  std::array<QToolButton*, 2> steppers_{};
  QToolButton* pin_ = nullptr;
  QToolButton* blink_ = nullptr;
  QTimer blinker_;
  std::vector<Footprint> patches_;
  int chosen_ = 0;  ///< An index into `patches_`, or in the gallery the first thumbnail shown.
  int thumbnails_ = 0;
};

}  // namespace rfiscope::gui
