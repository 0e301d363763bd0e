#include "gui/bars/main_bar.h"

#include <QLayout>
#include <QToolButton>

namespace rfiscope::gui {

MainBar::MainBar(const QString& name) {
  setObjectName(name);
  setMovable(false);
  setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  layout()->setSpacing(2);
}

void MainBar::add(QAction& action, Words words) {
  addAction(&action);
  auto* button = qobject_cast<QToolButton*>(widgetForAction(&action));
  button->setObjectName(action.iconText());
  button->setPopupMode(QToolButton::InstantPopup);
  // A button shows no text for an action of low priority.
  if (words == Words::never) action.setPriority(QAction::LowPriority);
  if (words == Words::if_room) optional_ << &action;
}

void MainBar::add_stretch() {
  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  addWidget(gap);
}

void MainBar::resizeEvent(QResizeEvent* /*event*/) {
  const int needed = width_with_words_ > 0 ? width_with_words_ : sizeHint().width();
  width_with_words_ = width() < needed ? needed : 0;
  for (QAction* action : optional_)
    action->setPriority(width() < needed ? QAction::LowPriority : QAction::NormalPriority);
}

}  // namespace rfiscope::gui
