// Lets a window's shortcuts work while one of its text boxes has the focus.

#pragma once

#include <QWidget>

namespace rfiscope::gui {

/// A text box claims Ctrl+E, Ctrl+K and others for editing. This gives them back to the window's
/// actions, and first enters what has been typed. Only undo and redo stay with unentered text.
class ShortcutPasser : public QObject {
 public:
  explicit ShortcutPasser(QWidget& window);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget& window_;
};

}  // namespace rfiscope::gui
