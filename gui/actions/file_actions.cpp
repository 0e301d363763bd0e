#include "gui/actions/file_actions.h"

#include <QInputDialog>
#include <QMessageBox>

#include "gui/dialogs/ask_where.h"
#include "gui/dialogs/export_dialog.h"
#include "gui/dialogs/open_dialog.h"
#include "gui/figure/still.h"
#include "gui/preferences.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {

FileActions::FileActions(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages,
                         PipelineActions& pipelines, const QList<QAction*>& restoring, QMenu& menu)
    : QObject(&menu), workspace_(workspace), jobs_(jobs), pages_(pages), pipelines_(pipelines) {
  open_ = menu.addAction(icon_named("open"), "&Open…", QKeySequence("Ctrl+O"), this, [this] {
    open_paths(OpenDialog::ask(pages_.window(), "Open observations, a dataset or a pipeline"));
  });
  open_->setToolTip("Opens observations, a dataset or a pipeline (Ctrl+O)");
  menu.addAction("Open &predictions…", this, &FileActions::open_predictions);
  QMenu* recent = menu.addMenu("Open &recent");
  connect(&menu, &QMenu::aboutToShow, this, [=, this] { list_recent(*recent); });
  menu.addAction("Open the &built-in observation", this, [this] {
    if (may_leave_edits()) workspace_.open({});
  });
  menu.addActions(restoring);
  menu.addSeparator();
  select_ =
      menu.addAction(icon_named("select"), "&Select data…", QKeySequence("Ctrl+D"), this, [this] {
        if (workspace_.observation())
          ask_and_open(new InputDialog(*workspace_.observation(), pages_.window()), {},
                       workspace_.predictions(), workspace_.place());
      });
  select_->setIconText("Select");
  select_->setToolTip("Chooses antennas, windows, fields, scans, times or a column (Ctrl+D)");
  export_ = menu.addAction(icon_named("export"), "&Export…", QKeySequence("Ctrl+E"), this,
                           &FileActions::show_export_dialog);
  // Without a text of their own, the buttons lose the "…" under a recent Qt.
  open_->setIconText("Open…");
  export_->setIconText("Export…");
  export_->setToolTip("Writes a dataset, and the flags with it (Ctrl+E)");
  menu.addAction("Save the &figure…", QKeySequence("Ctrl+Shift+E"), this,
                 &FileActions::save_figure);
  menu.addSeparator();
  menu.addAction("&Quit", QKeySequence("Ctrl+Q"), pages.window(), &QWidget::close);

  connect(
      &workspace, &Workspace::array_needed, this,
      [this](const Input& input, const auto& edits, const auto& predictions, const auto& offers) {
        ask_and_open(new InputDialog(input, offers, pages_.window()), edits, predictions);
      });
  connect(&jobs, &BackgroundJobs::exported, this, [this](const Path& dataset) {
    pages_.banner().add_button("Show the dataset", [=, this] { workspace_.open_dataset(dataset); });
  });
  connect(&workspace, &Workspace::observation_changed, &jobs, &BackgroundJobs::start_noting_files);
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
  std::vector<Path> data;
  QStringList pipelines;
  for (const QString& path : paths) {
    if (path.endsWith(".yaml", Qt::CaseInsensitive) || path.endsWith(".yml", Qt::CaseInsensitive)) {
      pipelines << path;
    } else if (has_model_ending(path.toStdString())) {
      emit model_named(path.toStdString());
    } else {
      data.emplace_back(path.toStdString());
    }
  }
  workspace_.sort_out_datasets(
      data, [=, this](const std::vector<Path>& datasets, const std::vector<Path>& others) {
        if (!datasets.empty()) workspace_.open_dataset(datasets.back());
        if (!others.empty() && may_leave_edits()) workspace_.open({others});
        // Last, since opening clears the banner.
        for (const QString& path : pipelines) pipelines_.load(path);
      });
}

void FileActions::open_predictions() {
  if (!workspace_.observation()) return;
  const QString predictions =
      QFileDialog::getOpenFileName(pages_.window(), "Open a network's predictions", {},
                                   "Predictions (*.npy *.pt *.h5 *.hdf5);;All files (*)");
  if (predictions.isEmpty()) return;
  Path dataset =
      OpenDialog::ask(pages_.window(), "Open the dataset that they are for").value(0).toStdString();
  if (dataset.empty()) return;
  try {
    const Dataset first(dataset);
    QStringList splits;
    for (const DatasetHeader::Part& part : first.header().parts) splits << qt(part.name);
    if (bool chosen = false; splits.size() > 1 && first.root() == dataset) {
      dataset /=
          QInputDialog::getItem(pages_.window(), "Open predictions", "They are for the split",
                                splits, static_cast<int>(splits.size()) - 1, false, &chosen)
              .toStdString();
      if (!chosen) return;
    }
  } catch (const std::exception& problem) {
    pages_.banner().say(problem.what(), Banner::Kind::error);
    return;
  }
  pages_.show_page(Page::channels);
  workspace_.open(workspace_.observation()->input(), {},
                  PredictionFiles{predictions.toStdString(), dataset}, workspace_.place());
}

bool FileActions::may_leave_edits() {
  return workspace_.finish_saving_edits() ||
         QMessageBox::question(pages_.window(), "rfiscope",
                               "The painted labels are not saved. Abandon them?") ==
             QMessageBox::Yes;
}

void FileActions::ask_and_open(InputDialog* dialog, const std::optional<Path>& edits,
                               const std::optional<PredictionFiles>& predictions,
                               const std::optional<Place>& place) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this,
          [=, this] { workspace_.open(dialog->input(), edits, predictions, place); });
  dialog->open();
}

void FileActions::show_export_dialog() {
  if (!workspace_.observation()) {
    pages_.banner().say("There is nothing to export; open an observation first.",
                        Banner::Kind::error);
  } else if (jobs_.exporter().busy()) {
    pages_.banner().say("An export is running; wait for it or cancel it.", Banner::Kind::error);
  } else {
    ExportDialog(workspace_, jobs_, pages_.window()).exec();
  }
}

void FileActions::save_figure() {
  if (pages_.view().frame().panes.empty()) return;
  const auto print = Figure::for_print(pages_.view().frame(), pages_.view().figure().look());
  const Path path =
      ask_where(pages_.window(), "Save the figure", "figure.png", "Figures (*.png *.pdf)");
  if (path.empty()) return;
  jobs_.start_saving(path, "figure", [print](PendingFile& file) {
    require_figure_name(file.target());
    gui::save_figure({print.first, print.second}, kPrintRatio, file);
  });
}

}  // namespace rfiscope::gui
