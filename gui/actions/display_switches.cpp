#include "gui/actions/display_switches.h"

#include <algorithm>

#include "gui/widgets/icons.h"

namespace rfiscope::gui {

QList<QAction*> make_display_switches(Workspace& workspace, QObject& parent) {
  QList<QAction*> switches;
  const auto add = [&](const char* text, const char* icon, const QString& keys, const QString& tip,
                       bool Display::* member, std::vector<Page> pages) {
    auto* action = new QAction(text, &parent);
    if (icon != nullptr) action->setIcon(icon_named(icon));
    action->setShortcut(keys);
    action->setCheckable(true);
    action->setIconVisibleInMenu(false);
    action->setToolTip(tip + " (" + keys + ")");
    QObject::connect(action, &QAction::triggered, &workspace, [&workspace, member](bool on) {
      workspace.change_request(
          [&](FrameRequest& request) { request.subject.display.*member = on; });
    });
    QObject::connect(&workspace, &Workspace::subject_changed, action,
                     [=, &workspace, pages = std::move(pages)] {
                       action->setChecked(workspace.subject().display.*member);
                       action->setVisible(std::ranges::count(pages, workspace.subject().page) > 0);
                     });
    switches << action;
  };

  using enum Page;
  add("Resid&ual", "residual", "Alt+U", "The residual: the input without the sky",
      &Display::residual, {channels, network});
  add("&Histograms", "histograms", "Alt+I", "A histogram of each image channel",
      &Display::histograms, {channels, compare});
  add("&Plots", "profiles", "Alt+O",
      "The spectrum and the time profile of the pane under the cursor", &Display::profiles,
      {inspect, channels, compare});
  add("&RGB", "rgb", "Alt+R", "The first three image channels as red, green and blue",
      &Display::composite, {channels, patches});
  add("&Grid", "grid", "Alt+G", "The patches' edges", &Display::grid, {channels, compare});
  add("&Bands", "bands", "Alt+B", "The bands of known transmitters", &Display::bands,
      {overview, inspect, channels, patches, compare, network});
  add("&Swap time and frequency", nullptr, "Ctrl+T", "Frequency runs right, and time up",
      &Display::swapped, {overview, inspect, channels, augmentations, patches, compare, network});
  return switches;
}

}  // namespace rfiscope::gui
