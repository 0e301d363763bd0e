#include "gui/preferences.h"

#include <algorithm>

#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr int kMostRecent = 10;

QString recent_key(int index) {
  return QString("recent/%1").arg(index);
}

QString display_key(const char* name) {
  return QString("display/") + name;
}

}  // namespace

QList<QStringList> Preferences::recent() const {
  QList<QStringList> all;
  for (int index = 0; index < kMostRecent; ++index)
    all << settings_.value(recent_key(index)).toStringList();
  all.removeAll(QStringList());
  return all;
}

void Preferences::add_recent(const QStringList& paths) {
  QList<QStringList> all = recent();
  all.removeAll(paths);
  all.prepend(paths);
  for (int index = 0; index < std::min<qsizetype>(kMostRecent, all.size()); ++index)
    settings_.setValue(recent_key(index), all[index]);
}

std::optional<Path> Preferences::transmitters() const {
  const QString path = settings_.value("transmitters").toString();
  return path.isEmpty() ? std::nullopt : std::optional(Path(path.toStdString()));
}

void Preferences::set_transmitters(const std::optional<Path>& table) {
  settings_.setValue("transmitters", table ? qt(std::filesystem::absolute(*table).string()) : "");
}

Theme Preferences::theme() const {
  return settings_.value("theme") == "light" ? Theme::light : Theme::dark;
}

Display Preferences::display() const {
  Display display{.residual = true, .histograms = true};
  display.colours = choice_named(settings_.value(display_key("colours")).toString(),
                                 Display::kColours, display.colours);
  display.cut =
      choice_named(settings_.value(display_key("limits")).toString(), Display::kCuts, display.cut);
  for (const auto& [name, on] : kDisplaySwitches)
    display.*on = settings_.value(display_key(name), display.*on).toBool();
  return display;
}

bool Preferences::restore_layout(QMainWindow& window) const {
  window.restoreState(settings_.value("layout/docks").toByteArray());
  return window.restoreGeometry(settings_.value("layout/geometry").toByteArray());
}

void Preferences::remember(const QMainWindow& window, const Display& display) {
  settings_.setValue("layout/docks", window.saveState());
  settings_.setValue("layout/geometry", window.saveGeometry());
  settings_.setValue("theme", theme_of(window.palette()) == Theme::light ? "light" : "dark");
  settings_.setValue(display_key("colours"),
                     Display::kColours.at(static_cast<int>(display.colours)));
  settings_.setValue(display_key("limits"), Display::kCuts.at(static_cast<int>(display.cut)));
  for (const auto& [name, on] : kDisplaySwitches)
    settings_.setValue(display_key(name), display.*on);
}

}  // namespace rfiscope::gui
