#pragma once

#include <QProgressBar>
#include <QTimer>

namespace rfiscope::gui {

/// A job's progress and a button that cancels it, which show only if it is slow.
class Meter : public QWidget {
  Q_OBJECT

 public:
  /// The bar is named "`name` progress", and the button "cancel `name`".
  Meter(const QString& name, const QString& activity);

  void start();
  void set_percent(int percent);
  void stop();
  bool running() const { return delay_.isActive() || isVisible(); }

 signals:
  void cancelled();

 private:
  QProgressBar* bar_ = new QProgressBar;
  QTimer delay_;
};

}  // namespace rfiscope::gui
