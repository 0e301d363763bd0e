#include "gui/actions/file_actions.h"

#include <QMessageBox>

#include "gui/ask_where.h"
#include "gui/export_dialog.h"
#include "gui/figure/still.h"
#include "gui/preferences.h"

namespace rfiscope::gui {

FileActions::FileActions(Workspace& workspace, Errands& errands, PageArea& pages,
                         PipelineActions& pipelines, QMenu& menu)
    : QObject(&menu),
      workspace_(workspace),
      errands_(errands),
      pages_(pages),
      pipelines_(pipelines) {
  menu.addAction("&Open…", QKeySequence("Ctrl+O"), this, [this] {
    open_paths(QFileDialog::getOpenFileNames(pages_.window(), "Open observations"));
  });
  menu.addAction("Open a &Measurement Set…", QKeySequence("Ctrl+M"), this, [this] {
    const QString path =
        QFileDialog::getExistingDirectory(pages_.window(), "Open a Measurement Set");
    if (!path.isEmpty()) open_paths({path});
  });
  QMenu* recent = menu.addMenu("Open &recent");
  connect(&menu, &QMenu::aboutToShow, this, [=, this] { list_recent(*recent); });
  menu.addAction("Open the &built-in observation", this, [this] {
    if (may_leave_edits()) workspace_.open({});
  });
  menu.addSeparator();
  select_ = menu.addAction("&Select data…", QKeySequence("Ctrl+D"), this, [this] {
    if (workspace_.observation())
      ask_and_open(new InputDialog(*workspace_.observation(), pages_.window()));
  });
  select_->setIconText("Select data…");
  export_ =
      menu.addAction("&Export…", QKeySequence("Ctrl+E"), this, &FileActions::show_export_dialog);
  export_->setIconText("Export…");
  menu.addAction("Save the &figure…", QKeySequence("Ctrl+Shift+E"), this,
                 &FileActions::save_figure);
  menu.addSeparator();
  menu.addAction("&Quit", QKeySequence("Ctrl+Q"), pages.window(), &QWidget::close);

  connect(&workspace, &Workspace::array_needed, this,
          [this](const Input& input, const auto& offers) {
            ask_and_open(new InputDialog(input, offers, pages_.window()));
          });
  connect(&workspace, &Workspace::observation_changed, this, [this] {
    QStringList paths;
    for (const Path& file : workspace_.observation()->input().files)
      paths << qt(std::filesystem::absolute(file).lexically_normal().string());
    if (!paths.empty()) Preferences().add_recent(paths);
  });
}

void FileActions::list_recent(QMenu& menu) {
  menu.clear();
  for (const QStringList& paths : Preferences().recent()) {
    QString text = QString(paths.front()).replace('&', "&&");
    if (paths.size() > 1) text += QString(" and %1 more").arg(paths.size() - 1);
    menu.addAction(text, this, [=, this] { open_paths(paths); });
  }
  menu.setEnabled(!menu.isEmpty());
}

void FileActions::open_paths(const QStringList& paths) {
  Input input;
  for (const QString& path : paths) {
    if (path.endsWith(".yaml", Qt::CaseInsensitive) || path.endsWith(".yml", Qt::CaseInsensitive)) {
      pipelines_.load(path);
    } else {
      input.files.emplace_back(path.toStdString());
    }
  }
  if (!input.files.empty() && may_leave_edits()) workspace_.open(input);
}

bool FileActions::may_leave_edits() {
  return !workspace_.edits().unsaved() ||
         QMessageBox::question(pages_.window(), "rfiscope",
                               "The painted labels are not saved. Abandon them?") ==
             QMessageBox::Yes;
}

void FileActions::ask_and_open(InputDialog* dialog) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this, [=, this] { workspace_.open(dialog->input()); });
  dialog->open();
}

void FileActions::show_export_dialog() {
  if (!workspace_.observation()) {
    pages_.banner().say("There is nothing to export; open an observation first.",
                        Banner::Kind::error);
  } else if (errands_.exporter().busy()) {
    pages_.banner().say("An export is running; wait for it or cancel it.", Banner::Kind::error);
  } else {
    ExportDialog(workspace_, errands_, pages_.window()).exec();
  }
}

void FileActions::save_figure() {
  const Frame frame = pages_.view().frame();
  const Figure::Look look = pages_.view().figure().look();
  if (frame.panes.empty()) return;
  const Path path =
      ask_where(pages_.window(), "Save the figure", "figure.png", "Figures (*.png *.pdf)");
  if (path.empty()) return;
  errands_.start_saving(path, "figure",
                        [frame, look, &backend = workspace_.backend()](PendingFile& file) {
                          require_figure_name(file.target());
                          gui::save_figure({frame, look}, backend, kPrintRatio, file);
                        });
}

}  // namespace rfiscope::gui
