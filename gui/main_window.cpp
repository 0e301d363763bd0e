#include "gui/main_window.h"

#include <QActionGroup>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QToolButton>

#include "config/pipeline_file.h"
#include "core/resources.h"
#include "gui/export_dialog.h"
#include "gui/panel/pipeline_panel.h"
#include "gui/status_bar.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr auto kPipelineFilter = "Pipelines (*.yaml *.yml);;All files (*)";

QStringList local_paths(const QMimeData& data) {
  QStringList paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

}  // namespace

MainWindow::MainWindow(Workspace& workspace)
    : workspace_(workspace),
      pages_(new PageArea(workspace)),
      chooser_(new WaterfallChooser(workspace)) {
  setWindowTitle("rfiscope");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  setCentralWidget(pages_);
  add_docks();
  add_file_menu();
  add_view_menu();
  add_pipeline_menu();
  labels_ = new LabelTools(workspace, *pages_, *menuBar()->addMenu("&Labels"));
  menuBar()->addMenu("&Help")->addAction("&About", this, [this] {
    QMessageBox::about(
        this, "rfiscope",
        qt(fmt::format("rfiscope {}, under the MIT licence.\n\nThe wheel zooms; with "
                       "Shift only time, and with Ctrl only frequency. A drag pans, a "
                       "click chooses a patch, and a double click shows everything.",
                       program_version())));
  });
  add_tool_bar();
  connect_messages();
  resize(screen()->availableSize().boundedTo({1560, 940}));
}

void MainWindow::add_docks() {
  auto* panel = new PipelinePanel(workspace_);
  connect(panel, &PipelinePanel::refused, this, &MainWindow::show_error);
  const auto add = [this](const char* title, QWidget* content, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(title);
    dock->setFeatures(QDockWidget::NoDockWidgetFeatures);
    dock->setWidget(content);
    addDockWidget(area, dock);
  };
  add("Baselines", chooser_, Qt::LeftDockWidgetArea);
  add("Pipeline", panel, Qt::RightDockWidgetArea);
}

void MainWindow::add_file_menu() {
  QMenu& menu = *menuBar()->addMenu("&File");
  menu.addAction("&Open…", QKeySequence::Open, this,
                 [this] { open_paths(QFileDialog::getOpenFileNames(this, "Open observations")); });
  menu.addAction("Open a &Measurement Set…", QKeySequence("Ctrl+M"), this, [this] {
    const QString path = QFileDialog::getExistingDirectory(this, "Open a Measurement Set");
    if (!path.isEmpty()) open_paths({path});
  });
  menu.addAction("Open the &built-in observation", this, [this] {
    if (may_leave_edits()) workspace_.open({});
  });
  menu.addSeparator();
  select_ = menu.addAction("&Select data…", QKeySequence("Ctrl+D"), this, [this] {
    if (workspace_.observation()) ask_and_open(new InputDialog(*workspace_.observation(), this));
  });
  select_->setIconText("Select data…");
  export_ =
      menu.addAction("&Export…", QKeySequence("Ctrl+E"), this, &MainWindow::show_export_dialog);
  export_->setIconText("Export…");
  menu.addSeparator();
  menu.addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::add_view_menu() {
  QMenu& menu = *menuBar()->addMenu("&View");
  menu.addAction("&Channels", QKeySequence("Ctrl+1"), this,
                 [this] { pages_->show_page(Page::channels); });
  menu.addAction("&Augmentations", QKeySequence("Ctrl+2"), this,
                 [this] { pages_->show_page(Page::augmentations); });
  menu.addSeparator();
  previous_ = menu.addAction("&Previous baseline", QKeySequence("Alt+Left"), this,
                             [this] { chooser_->step(-1); });
  next_ = menu.addAction("&Next baseline", QKeySequence("Alt+Right"), this,
                         [this] { chooser_->step(1); });
  previous_->setIconText("◀");
  next_->setIconText("▶");
  menu.addSeparator();
  menu.addAction("Zoom &in", QKeySequence::ZoomIn, this, [this] { view().zoom(2); });
  menu.addAction("Zoom &out", QKeySequence::ZoomOut, this, [this] { view().zoom(0.5); });
  menu.addAction("Show &everything", QKeySequence("Ctrl+0"), &view(), &WaterfallView::reset_zoom);
  menu.addAction("&Swap time and frequency", QKeySequence("Ctrl+T"), &view(),
                 &WaterfallView::set_swapped)
      ->setCheckable(true);
  add_shrinking_menu(menu);
  menu.addSeparator();
  menu.addAction("&Light theme", this,
                 [](bool on) { apply_theme(on ? Theme::light : Theme::dark); })
      ->setCheckable(true);
}

void MainWindow::add_shrinking_menu(QMenu& view_menu) {
  QMenu& menu = *view_menu.addMenu("Show samples that share a pi&xel by");
  auto* group = new QActionGroup(&menu);
  const auto add = [&](const char* text, std::optional<Shrinking> shrinking) {
    QAction* action =
        menu.addAction(text, this, [=, this] { workspace_.set_shrinking(shrinking); });
    group->addAction(action)->setCheckable(true);
    action->setChecked(!shrinking);
  };
  add("&What suits the data", std::nullopt);
  add("Their ma&ximum", Shrinking::maximum);
  add("Their &mean", Shrinking::mean);
}

void MainWindow::add_pipeline_menu() {
  QMenu& menu = *menuBar()->addMenu("&Pipeline");
  menu.addAction("&Load…", QKeySequence("Ctrl+Shift+O"), this, [this] {
    const QString path = QFileDialog::getOpenFileName(this, "Load a pipeline", {}, kPipelineFilter);
    if (!path.isEmpty()) load_pipeline(path);
  });
  menu.addAction("&Save…", QKeySequence::Save, this, &MainWindow::save_pipeline_as);
  presets_ = menu.addMenu("&Presets");
  for (const std::string& name : preset_names()) {
    presets_->addAction(qt(name), this, [=, this] { load_pipeline(qt(name)); });
  }
  menu.addSeparator();
  deform_ = menu.addAction("&Deform by hand", QKeySequence("Ctrl+H"));
  connect(deform_, &QAction::toggled, pages_, &PageArea::set_deforming);
  deform_->setCheckable(true);
  deform_->setToolTip(
      "Drag a channel to translate it, the knob to rotate it (with Shift by 15°), and the ring to "
      "move the centre (Ctrl+H).");
  roll_ = menu.addAction("&Roll the dice", QKeySequence("Ctrl+R"), pages_, &PageArea::roll_dice);
  roll_->setToolTip("Shows other draws, by going on to the next seed (Ctrl+R).");
}

void MainWindow::add_tool_bar() {
  QToolBar& bar = *addToolBar("Tools");
  bar.setMovable(false);
  bar.addActions({previous_, next_});
  chooser_->add_controls(bar);
  bar.addAction(select_);
  bar.addSeparator();
  QAction* refit =
      bar.addAction("Refit colours", QKeySequence("Ctrl+L"), &workspace_, &Workspace::refit_limits);
  refit->setToolTip("Sets the colour bars to suit what is shown (Ctrl+L). It changes no export.");
  bar.addSeparator();
  bar.addActions({deform_, roll_, &labels_->painting()});
  // Both take the mouse.
  auto* tools = new QActionGroup(this);
  tools->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  for (QAction* tool : {deform_, &labels_->painting()}) tools->addAction(tool);

  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  bar.addWidget(gap);
  auto* presets = new QToolButton;
  presets->setText("Presets  ");
  presets->setMenu(presets_);
  presets->setPopupMode(QToolButton::InstantPopup);
  bar.addWidget(presets);
  bar.addAction("Save pipeline…", this, &MainWindow::save_pipeline_as);
  bar.addAction(export_);
  addToolBarBreak();
  addToolBar(labels_);
}

void MainWindow::connect_messages() {
  Banner& banner = pages_->banner();
  auto* status = new StatusBar(workspace_, view());
  setStatusBar(status);
  connect(status, &StatusBar::export_cancelled, this,
          [&] { banner.say(Cancelled().what(), Banner::Kind::news); });
  connect(&view(), &WaterfallView::failed, this, &MainWindow::show_error);
  connect(&workspace_, &Workspace::failed, this, [this](const QString& sentence, int stage) {
    show_error(sentence);
    error_is_of_stage_ = stage >= 0;
  });
  connect(&workspace_, &Workspace::observation_changed, this, [&, this] {
    banner.hide();
    notices_ = workspace_.warnings();
    told_of_part_ = false;
    if (workspace_.observation()->input().format.cube) suit_pipeline_to_cubes();
  });
  connect(&workspace_, &Workspace::frame_ready, this, [&, this](const Frame& frame) {
    if (std::exchange(error_is_of_stage_, false)) banner.hide();
    show_notices(*frame.subject.waterfall);
  });
  connect(&workspace_, &Workspace::array_needed, this,
          [this](const Input& input, const auto& offers) {
            ask_and_open(new InputDialog(input, offers, this));
          });
  connect(&workspace_, &Workspace::choice_changed, this, &MainWindow::show_title);
  connect(&workspace_, &Workspace::exported, this,
          [this](const ExportReport& report, const Path& output) {
            show_result(qt(report.summary(output)), report.warnings);
          });
  connect(&workspace_, &Workspace::flags_saved, this, &MainWindow::show_result);
}

void MainWindow::show_result(QString summary, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) summary += "\n" + qt(warning);
  pages_->banner().say(summary, warnings.empty() ? Banner::Kind::news : Banner::Kind::warning);
}

bool MainWindow::may_leave_edits() {
  return !workspace_.edits().unsaved() ||
         QMessageBox::question(this, "rfiscope",
                               "The painted labels are not saved. Abandon them?") ==
             QMessageBox::Yes;
}

void MainWindow::show_error(const QString& sentence) {
  error_is_of_stage_ = false;
  pages_->banner().say(sentence, Banner::Kind::error);
}

void MainWindow::show_title() {
  const Observation& observation = *workspace_.observation();
  const QString names =
      qt(observation.name_of_files(observation.groups()[workspace_.chosen().group]));
  setWindowTitle(names.section('/', -1, -1, QString::SectionSkipEmpty) + " – rfiscope");
}

void MainWindow::show_notices(const Waterfall& waterfall) {
  constexpr std::size_t kMostLines = 3;
  if (notices_.size() > kMostLines) {
    notices_[kMostLines - 1] =
        fmt::format("There are {} more such notes.", notices_.size() - kMostLines + 1);
    notices_.resize(kMostLines);
  }
  const Shape shape = waterfall.image.layout.shape;
  if (shape != waterfall.whole && !std::exchange(told_of_part_, true)) {
    notices_.push_back(fmt::format(
        "Only the first {} x {} of {} x {} samples fit in memory; Select data… shows another part.",
        shape.rows, shape.cols, waterfall.whole.rows, waterfall.whole.cols));
  }
  if (notices_.empty()) return;
  pages_->banner().say(qt(fmt::format("{}", fmt::join(notices_, "\n"))), Banner::Kind::warning);
  notices_.clear();
}

void MainWindow::ask_and_open(InputDialog* dialog) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this, [=, this] { workspace_.open(dialog->input()); });
  dialog->open();
}

void MainWindow::open_paths(const QStringList& paths) {
  Input input;
  for (const QString& path : paths) {
    if (path.endsWith(".yaml", Qt::CaseInsensitive) || path.endsWith(".yml", Qt::CaseInsensitive)) {
      load_pipeline(path);
    } else {
      input.files.emplace_back(path.toStdString());
    }
  }
  if (!input.files.empty() && may_leave_edits()) workspace_.open(input);
}

void MainWindow::suit_pipeline_to_cubes() {
  Pipeline pipeline = workspace_.pipeline();
  for (Stage& stage : pipeline.stages)
    stage.enabled = stage.enabled && stage.declaration->takes_cubes;
  if (pipeline == workspace_.pipeline()) return;
  workspace_.set_pipeline(pipeline);
  notices_.emplace_back("Only deform and fft take a cube, so the other stages are switched off.");
}

void MainWindow::load_pipeline(const QString& preset_or_path) {
  try {
    workspace_.set_pipeline(rfiscope::load_pipeline(preset_or_path.toStdString()));
    workspace_.refit_limits();
    pages_->banner().hide();
    if (preset_or_path.contains('/')) pipeline_path_ = preset_or_path;
  } catch (const std::exception& problem) {
    show_error(problem.what());
  }
}

void MainWindow::save_pipeline_as() {
  QFileDialog dialog(this, "Save the pipeline", pipeline_path_, kPipelineFilter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("yaml");
  if (dialog.exec() != QDialog::Accepted) return;
  const QString path = dialog.selectedFiles().front();
  try {
    if (const auto open = workspace_.observation())
      require_distinct(path.toStdString(), open->input().paths());
    save_pipeline(workspace_.pipeline(), path.toStdString(), Existing::replace);
    pipeline_path_ = path;
    pages_->banner().say("Saved the pipeline to " + path + ".", Banner::Kind::news);
  } catch (const std::exception& problem) {
    show_error(problem.what());
  }
}

void MainWindow::show_export_dialog() {
  if (!workspace_.observation()) {
    show_error("There is nothing to export; open an observation first.");
  } else if (workspace_.exporter().busy()) {
    show_error("An export is running; wait for it or cancel it.");
  } else {
    ExportDialog(workspace_, this).exec();
  }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!local_paths(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  open_paths(local_paths(*event->mimeData()));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  const auto confirmed = [this] {
    return QMessageBox::question(this, "rfiscope", "An export is running. Abandon it?") ==
           QMessageBox::Yes;
  };
  event->setAccepted((!workspace_.exporter().busy() || confirmed()) && may_leave_edits());
}

}  // namespace rfiscope::gui
