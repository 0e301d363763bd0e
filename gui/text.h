#pragma once

#include <QString>

#include <string>

namespace rfiscope::gui {

inline QString qt(const std::string& text) {
  return QString::fromStdString(text);
}

}  // namespace rfiscope::gui
