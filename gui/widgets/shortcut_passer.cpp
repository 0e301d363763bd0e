#include "gui/widgets/shortcut_passer.h"

#include <QAbstractSpinBox>
#include <QAction>
#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>

#include <algorithm>

namespace rfiscope::gui {

ShortcutPasser::ShortcutPasser(QWidget& window) : QObject(&window), window_(window) {
  qApp->installEventFilter(this);
}

bool ShortcutPasser::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride) return false;
  auto* box = qobject_cast<QAbstractSpinBox*>(watched) != nullptr
                  ? watched->findChild<QLineEdit*>()
                  : qobject_cast<QLineEdit*>(watched);
  if (box == nullptr || box->window() != &window_) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  if (box->isModified() && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)))
    return false;
  const auto has_key = [&](const QAction* action) {
    return action->shortcuts().contains(key->keyCombination());
  };
  if (std::ranges::none_of(window_.findChildren<QAction*>(), has_key)) return false;
  if (box->isModified()) emit box->editingFinished();
  return true;
}

}  // namespace rfiscope::gui
