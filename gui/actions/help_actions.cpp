#include "gui/actions/help_actions.h"

#include <QDialog>
#include <QMessageBox>
#include <QTextBrowser>
#include <QVBoxLayout>

#include "core/resources.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr std::array<std::array<const char*, 2>, 13> kGestures{
    {{"Arrow keys", "Previous or next baseline"},
     {"Wheel", "Zoom; with Shift only time, with Ctrl only frequency"},
     {"Drag", "Pan"},
     {"Double click", "Fill the view with a pane, or show them all again"},
     {"Right drag", "A pane's contrast and level"},
     {"Click a pane", "Choose a patch; in the Overview, go to the place"},
     {"Esc", "Show all the panes, and the whole pipeline's result"},
     {"Wheel on a histogram", "Zoom; a drag pans, and a double click goes back"},
     {"Drag a histogram's limit", "Edit the image channel's range"},
     {"Drag a handle", "With Deform on: turn, move or scale the image"},
     {"Right drag, or Ctrl+U", "While painting: unlabel"},
     {"Middle drag", "While painting: pan"},
     {"Esc", "While painting: drop the stroke"}}};

QString row_of(const QString& keys, const QString& meaning) {
  return "<tr><td>" + keys + "&nbsp;&nbsp;&nbsp;</td><td>" + meaning + "</td></tr>";
}

QString heading_of(const QString& title) {
  return "<tr><td colspan=2><br><b>" + title + "</b></td></tr>";
}

QString rows_of(const QMenu& menu) {
  QString rows;
  for (const QAction* action : menu.actions()) {
    if (action->menu() != nullptr) rows += rows_of(*action->menu());
    if (!action->shortcut().isEmpty())
      rows +=
          row_of(action->shortcut().toString(QKeySequence::NativeText), action->text().remove('&'));
  }
  return rows;
}

void show_keys(QMenuBar& bar) {
  QString rows = heading_of("On the pictures");
  for (const auto& [gesture, meaning] : kGestures) rows += row_of(gesture, meaning);
  for (const QAction* menu : bar.actions())
    rows += heading_of(menu->iconText()) + rows_of(*menu->menu());

  QDialog dialog(bar.window());
  dialog.setWindowTitle("Keys");
  auto* text = new QTextBrowser;
  text->setHtml("<table>" + rows + "</table>");
  (new QVBoxLayout(&dialog))->addWidget(text);
  dialog.resize(bar.fontMetrics().horizontalAdvance('0') * 76, bar.window()->height() * 4 / 5);
  dialog.exec();
}

}  // namespace

void add_help_menu(QMenuBar& bar) {
  QMenu& menu = *bar.addMenu("&Help");
  menu.addAction("&Keys", QKeySequence("F1"), &bar, [&bar] { show_keys(bar); });
  menu.addAction("&About", &bar, [&bar] {
    QMessageBox::about(
        bar.window(), "rfiscope",
        qt("rfiscope " + std::string(program_version()) + ", under the MIT licence."));
  });
}

}  // namespace rfiscope::gui
