// The settings that the window keeps between runs. Unknown stored values are ignored.

#pragma once

#include <QMainWindow>
#include <QSettings>

#include "core/files.h"
#include "gui/theme.h"
#include "preview/display_settings.h"

namespace rfiscope::gui {

class Preferences {
 public:
  /// Returns the sets of files that were opened together, newest first.
  QList<QStringList> recent() const;
  void add_recent(const QStringList& paths);

  /// Returns nothing for the built-in table.
  std::optional<Path> transmitters() const;
  void set_transmitters(const std::optional<Path>& table);

  /// The program that runs networks; empty for the usual one.
  std::string python() const { return settings_.value("python").toString().toStdString(); }
  void set_python(const std::string& program) {
    settings_.setValue("python", QString::fromStdString(program));
  }

  Theme theme() const;
  Display display() const;
  /// Returns false if no layout is stored.
  bool restore_layout(QMainWindow& window) const;
  /// Stores the window's layout and theme, and the display settings.
  void remember(const QMainWindow& window, const Display& display);

  void forget() { settings_.clear(); }

 private:
  QSettings settings_{"rfiscope", "rfiscope"};
};

}  // namespace rfiscope::gui
