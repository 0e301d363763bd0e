#include "monkey/monkey.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QDialog>
#include <QMenuBar>
#include <QTest>
#include <QTimer>

#include "formats/simulator/simulation_file.h"

namespace rfiscope::test {
namespace {

template <class List>
auto any_of(Random& random, const List& list) {
  return list[random.integer(0, static_cast<int>(list.size()) - 1)];
}

void gather_actions(const QWidget& owner, QList<QAction*>& actions) {
  for (QAction* action : owner.actions()) {
    if (action->menu() != nullptr) gather_actions(*action->menu(), actions);
    if (action->menu() == nullptr && !action->isSeparator() && action->text() != "&Quit")
      actions << action;
  }
}

}  // namespace

Monkey::Monkey(gui::MainWindow& window, gui::Workspace& workspace, std::uint64_t seed)
    : window_(window), workspace_(workspace), random_(seed) {
  // Training would take the processors for minutes; with this for Python, it fails at once.
  window.network_jobs().use_python("false");
  for (const Simulation& simulation : {Simulation{3, 256, 200}, Simulation{5, 1000, 2, 4},
                                       Simulation{1, 1, 1, 1}, Simulation{2, 600, 700, 1}}) {
    const Path path = directory_.filePath(QString("%1.uvh5").arg(inputs_.size())).toStdString();
    write_simulation(simulation, path, std::nullopt, IfExists::keep, ignore_progress);
    inputs_.push_back({{path}});
  }
  inputs_.push_back({{directory_.filePath("missing.uvh5").toStdString()}});
}

QPoint Monkey::point_in(const QWidget& widget) {
  return {random_.integer(1, std::max(1, widget.width() - 1)),
          random_.integer(1, std::max(1, widget.height() - 1))};
}

/// The window handles its events between the moves, as it does under a real hand.
void Monkey::drag(QWidget& widget, Qt::MouseButton button, QPoint from, QPoint to) {
  const QPointer<QWidget> alive(&widget);
  QTest::mousePress(&widget, button, {}, from);
  for (int move = 1; move <= 4 && alive; ++move) {
    QTest::mouseMove(&widget, from + (to - from) * move / 4);
    QApplication::processEvents();
  }
  QTest::mouseRelease(alive ? &widget : &window_, button, {}, to);
}

auto Monkey::on_view() -> Action {
  QWidget& view = window_.view();
  const QPoint from = point_in(view);
  const QPoint to = random_.uniform() < 0.4 ? from : point_in(view);
  const auto button = any_of(
      random_, std::array{Qt::LeftButton, Qt::LeftButton, Qt::RightButton, Qt::MiddleButton});
  if (random_.uniform() < 0.7)
    return {"a drag on the view", [=, this, &view] { drag(view, button, from, to); }};
  return {"the wheel", [from, &view, notches = random_.integer(-6, 6)] {
            QWheelEvent turn(from, view.mapToGlobal(from), {}, {0, 120 * notches}, {}, {},
                             Qt::NoScrollPhase, false);
            QApplication::sendEvent(&view, &turn);
          }};
}

auto Monkey::on_control() -> Action {
  QList<QWidget*> controls = window_.findChildren<QWidget*>();
  controls.removeIf([](const QWidget* widget) {
    const bool usable = widget->inherits("QAbstractButton") || widget->inherits("QSlider") ||
                        widget->inherits("QComboBox") || widget->inherits("QTabBar") ||
                        widget->inherits("QLineEdit") ||
                        qobject_cast<const QAbstractItemView*>(widget->parentWidget()) != nullptr;
    return !usable || !widget->isVisible() || !widget->isEnabled();
  });
  QWidget* control = any_of(random_, controls);
  const QString name =
      QString("%1 '%2'").arg(control->metaObject()->className(), control->objectName());
  if (control->inherits("QLineEdit")) {
    const char* text =
        any_of(random_, std::array{"0", "1", "2", "-3", "0.5", "17", "64", "1e9", "x", "", ">30m"});
    return {name, [=] {
              QTest::keyClick(control, Qt::Key_A, Qt::ControlModifier);
              QTest::keyClicks(control, text);
              QTest::keyClick(control, Qt::Key_Return);
            }};
  }
  const QPoint point = point_in(*control);
  if (!control->inherits("QSlider"))
    return {name, [=, this] { drag(*control, Qt::LeftButton, point, point); }};
  return {name, [=, this, to = point_in(*control)] { drag(*control, Qt::LeftButton, point, to); }};
}

auto Monkey::by_key() -> Action {
  QList<QAction*> actions;
  gather_actions(*window_.menuBar(), actions);
  QAction* action = any_of(random_, actions);
  return {action->text().remove('&'), [action] { action->trigger(); }};
}

auto Monkey::next() -> Action {
  if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget()))
    return {"closing a dialog", [dialog] { dialog->reject(); }};
  if (QWidget* popup = QApplication::activePopupWidget()) {
    return {"a choice from a list", [popup, steps = random_.integer(1, 22)] {
              QWidget* list = popup->focusWidget() != nullptr ? popup->focusWidget() : popup;
              for (int step = 0; step < (list == popup ? steps : steps % 3); ++step)
                QTest::keyClick(list, steps % 2 == 0 ? Qt::Key_Down : Qt::Key_Up);
              QTest::keyClick(list, Qt::Key_Return);
              if (QWidget* open = QApplication::activePopupWidget()) open->close();
            }};
  }
  const double draw = random_.uniform();
  if (draw < 0.05)
    return {"opening a file", [this, input = any_of(random_, inputs_)] { workspace_.open(input); }};
  if (draw < 0.3) return on_view();
  return draw < 0.55 ? by_key() : on_control();
}

void Monkey::play(const std::function<bool(const QString&)>& done) {
  QEventLoop loop;
  int depth = 0;
  bool over = false;
  std::function<void()> tick = [&] {
    // Set first, since an action may open a menu or a dialog and wait in it.
    QTimer::singleShot(random_.integer(0, 60), &loop, tick);
    const bool in_dialog = QApplication::activeModalWidget() != nullptr ||
                           QApplication::activePopupWidget() != nullptr;
    if (over && depth == 0 && !in_dialog) loop.quit();
    if (!in_dialog && (over || depth > 0)) return;
    const Action action = next();
    over = done(action.name) || over;
    ++depth;
    action.take();
    --depth;
  };
  QTimer::singleShot(0, &loop, tick);
  loop.exec();
}

}  // namespace rfiscope::test
