// Small conversions to and from QString.

#pragma once

#include <QString>

#include <algorithm>
#include <span>
#include <string>

namespace rfiscope::gui {

inline QString qt(const std::string& text) {
  return QString::fromStdString(text);
}

inline QString capitalised(const QString& word) {
  return word.left(1).toUpper() + word.mid(1);
}

/// "0%", "<0.1%", "3.2%" or "47%".
inline QString percent_in_words(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return QString::number(100 * share, 'f', share == 0 || share >= 0.0995 ? 0 : 1) + '%';
}

/// Returns the value of the enum whose name is `word`, or `usual` if `names` lacks that word.
template <class Enum>
Enum choice_named(const QString& word, std::span<const char* const> names, Enum usual) {
  const auto found = std::ranges::find_if(names, [&](const char* name) { return word == name; });
  return found == names.end() ? usual : static_cast<Enum>(found - names.begin());
}

}  // namespace rfiscope::gui
