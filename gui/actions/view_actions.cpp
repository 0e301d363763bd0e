#include "gui/actions/view_actions.h"

#include "core/resources.h"
#include "gui/actions/display_switches.h"
#include "gui/dialogs/ask_where.h"
#include "gui/preferences.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {

ViewActions::ViewActions(Workspace& workspace, PageArea& pages, WaterfallChooser& chooser,
                         QMenu& menu)
    : QObject(&menu), workspace_(workspace), pages_(pages) {
  for (int index = 0; index < std::ssize(kPages); ++index) {
    menu.addAction(capitalised(kPages.at(index)), QKeySequence(QString("Ctrl+%1").arg(index + 1)),
                   this, [=, this] { pages_.show_page(static_cast<Page>(index)); });
  }
  menu.addSeparator();
  previous_ = menu.addAction("Pre&vious baseline", QKeySequence("Alt+Left"), this,
                             [&] { chooser.step(-1); });
  next_ =
      menu.addAction("&Next baseline", QKeySequence("Alt+Right"), this, [&] { chooser.step(1); });
  previous_->setIcon(icon_named("previous"));
  next_->setIcon(icon_named("next"));
  menu.addAction("Previous patch", QKeySequence("PgUp"), this, [&] { pages.page_bar().step(-1); });
  menu.addAction("Next patch", QKeySequence("PgDown"), this, [&] { pages.page_bar().step(1); });
  menu.addSeparator();
  WaterfallView& view = pages.view();
  menu.addAction("Zoom &in", QKeySequence::ZoomIn, this, [&] { view.zoom(2); });
  menu.addAction("Zoom &out", QKeySequence::ZoomOut, this, [&] { view.zoom(0.5); });
  QAction* everything = menu.addAction(icon_named("everything"), "Zoom &right out",
                                       QKeySequence("Ctrl+0"), &view, &WaterfallView::reset_zoom);
  everything->setToolTip("Zooms right out (Ctrl+0)");
  menu.addAction("&Fill the view with a pane", QKeySequence("F11"), this, [&] {
    if (!view.frame().panes.empty()) pages.toggle_fill(view.pointed_pane());
  });
  menu.addSeparator();
  menu.addAction(icon_named("autoscale"), "&Autoscale the colours", QKeySequence("Ctrl+L"),
                 &workspace, &Workspace::refit_limits);
  switches_ = make_display_switches(workspace, *this);
  menu.addActions(switches_);
  pages.page_bar().add_buttons(switches_ + QList{everything});
  add_transmitter_menu(menu);
  menu.addSeparator();
  QAction* light = menu.addAction("&Light theme", this,
                                  [](bool on) { apply_theme(on ? Theme::light : Theme::dark); });
  light->setCheckable(true);
  light->setChecked(theme_of(pages.palette()) == Theme::light);
}

void ViewActions::prefer_transmitters(const std::optional<Path>& table) {
  workspace_.use_transmitters(table);
  Preferences().set_transmitters(table);
}

void ViewActions::add_transmitter_menu(QMenu& view_menu) {
  QMenu& menu = *view_menu.addMenu("&Transmitters");
  const auto add = [&](const char* text, const std::function<void()>& action) {
    menu.addAction(text, this, [=, this] {
      try {
        action();
      } catch (const std::exception& problem) {
        pages_.banner().say(problem.what(), Banner::Kind::error);
      }
    });
  };
  add("&Load a table…", [this] {
    const QString path = QFileDialog::getOpenFileName(
        pages_.window(), "Load a table of transmitters", {}, "CSV (*.csv);;All files (*)");
    if (!path.isEmpty()) prefer_transmitters(path.toStdString());
  });
  add("Use the &built-in table", [this] { prefer_transmitters(std::nullopt); });
  add("&Save the built-in table…", [this] {
    const Path path =
        ask_where(pages_.window(), "Save the built-in table", "transmitters.csv", "CSV (*.csv)");
    if (path.empty()) return;
    require_distinct(path, workspace_.protected_paths());
    PendingFile file(path, IfExists::replace);
    file.write(resource("tables/transmitters.csv"));
    file.commit();
  });
}

}  // namespace rfiscope::gui
