#pragma once

#include <QMainWindow>
#include <QSettings>

#include "core/files.h"
#include "gui/theme.h"
#include "preview/display_settings.h"

namespace rfiscope::gui {

/// What the window remembers from one run to the next. A value that it does not know is ignored.
class Preferences {
 public:
  /// The latest first. Each is the files that were opened together.
  QList<QStringList> recent() const;
  void add_recent(const QStringList& paths);

  /// None for the built-in table.
  std::optional<Path> transmitters() const;
  void set_transmitters(const std::optional<Path>& table);

  Theme theme() const;
  Display display() const;
  /// False if there is none.
  bool restore_layout(QMainWindow& window) const;
  /// The layout and the theme too.
  void remember(const QMainWindow& window, const Display& display);

  void forget() { settings_.clear(); }

 private:
  QSettings settings_{"rfiscope", "rfiscope"};
};

}  // namespace rfiscope::gui
