#pragma once

#include <QTemporaryDir>

#include "gui/main_window.h"

namespace rfiscope::test {

/// Clicks, drags and types all over a window at random, and opens files without waiting for it.
class Monkey {
 public:
  Monkey(gui::MainWindow& window, gui::Workspace& workspace, std::uint64_t seed);

  /// Until `done`, which is told what each action is before it is taken. It leaves no dialog open.
  void play(const std::function<bool(const QString& action)>& done);

 private:
  struct Action {
    QString name;
    std::function<void()> take;
  };

  Action next();
  Action on_control();
  Action on_view();
  Action by_key();
  QPoint point_in(const QWidget& widget);
  void drag(QWidget& widget, Qt::MouseButton button, QPoint from, QPoint to);

  gui::MainWindow& window_;
  gui::Workspace& workspace_;
  Random random_;
  QTemporaryDir directory_;
  std::vector<Input> inputs_;
};

}  // namespace rfiscope::test
