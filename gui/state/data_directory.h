// Where the window keeps what has no place beside the user's files.

#pragma once

#include <QDir>
#include <QStandardPaths>

#include "core/files.h"

namespace rfiscope::gui {

/// Returns ~/.local/share/rfiscope, or a directory in it, and makes it if it can.
inline Path data_directory(const QString& within = {}) {
  const QString path =
      QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/rfiscope/" + within;
  QDir().mkpath(path);
  return path.toStdString();
}

}  // namespace rfiscope::gui
