#include "gui/main_window.h"

#include <fmt/ranges.h>

#include <QActionGroup>
#include <QDockWidget>
#include <QDropEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>

#include "gui/actions/help_actions.h"
#include "gui/bars/status_bar.h"
#include "gui/panels/side_panel.h"
#include "gui/preferences.h"
#include "gui/text.h"
#include "gui/widgets/shortcut_passer.h"

namespace rfiscope::gui {
namespace {

QStringList local_paths(const QMimeData& data) {
  QStringList paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

}  // namespace

MainWindow::MainWindow(Workspace& workspace, const std::string& origin, bool keeps_pipeline)
    : workspace_(workspace),
      jobs_(workspace),
      network_jobs_(workspace),
      pages_(new PageArea(workspace)),
      chooser_(new WaterfallChooser(workspace)) {
  setWindowTitle("rfiscope");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  setCentralWidget(pages_);
  new ShortcutPasser(*this);
  // This comes first, so that a session starts from the pipeline as it was suited to a cube.
  connect_messages();
  add_actions(origin, keeps_pipeline);
  recall_preferences();
  view().setFocus();
}

void MainWindow::add_actions(const std::string& origin, bool keeps_pipeline) {
  const auto menu = [this](const char* title) -> QMenu& { return *menuBar()->addMenu(title); };
  QMenu& file_menu = menu("&File");
  QMenu& edit_menu = menu("&Edit");
  QMenu& view_menu = menu("&View");
  views_ = new ViewActions(workspace_, *pages_, *chooser_, view_menu);
  pipelines_ = new PipelineActions(workspace_, jobs_, *pages_, menu("&Pipeline"), origin);
  session_ = std::make_unique<SessionKeeper>(workspace_, *pages_, *pipelines_, keeps_pipeline);
  files_ =
      new FileActions(workspace_, jobs_, *pages_, *pipelines_, session_->restoring(), file_menu);
  labels_ = new LabelTools(workspace_, jobs_, *pages_, menu("&Labels"));
  networks_ = new NetworkActions(workspace_, network_jobs_, *pages_, menu("&Network"));
  connect(files_, &FileActions::model_named, networks_, &NetworkActions::open);
  auto* edits =
      new EditActions(workspace_, jobs_, *pages_, *pipelines_, labels_->painting(), edit_menu);
  add_help_menu(*menuBar());
  add_docks(view_menu);
  add_main_bar(*edits);
  addToolBarBreak();
  addToolBar(labels_);

  // Deforming and painting both use the mouse, so only one can be on.
  auto* tools = new QActionGroup(this);
  tools->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  for (QAction* tool : {&pipelines_->deforming(), &labels_->painting()}) tools->addAction(tool);
}

void MainWindow::add_docks(QMenu& view_menu) {
  view_menu.addSeparator();
  const auto add = [&](const char* name, const char* title, const char* key, QWidget* content,
                       Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(name);
    dock->setFeatures(QDockWidget::DockWidgetClosable);
    dock->setTitleBarWidget(new QWidget);
    dock->setWidget(content);
    dock->toggleViewAction()->setShortcut(QKeySequence(key));
    view_menu.addAction(dock->toggleViewAction());
    addDockWidget(area, dock);
    return dock;
  };
  baselines_ = add("Baselines", "List of baselines", "F8", chooser_, Qt::LeftDockWidgetArea);
  baselines_->hide();
  auto* panel =
      new SidePanel(workspace_, jobs_, *pages_, *pipelines_, *chooser_, views_->switches());
  panel->add_network_tab(workspace_, network_jobs_, *networks_, *pages_);
  const QDockWidget* side = add("Pipeline", "Side panel", "F9", panel, Qt::RightDockWidgetArea);
  connect(networks_, &NetworkActions::panel_wanted, side, &QWidget::show);
  connect(pages_, &PageArea::antenna_picked, chooser_, &WaterfallChooser::show_antenna);
  connect(chooser_, &WaterfallChooser::needs_showing, baselines_, &QWidget::show);
  connect(pages_, &PageArea::fill_changed, this, &MainWindow::make_room);
}

void MainWindow::add_main_bar(EditActions& edits) {
  using Words = MainBar::Words;
  auto* bar = new MainBar("Tools");
  addToolBar(bar);
  bar->add(files_->opening());
  bar->add(files_->selecting());
  bar->addSeparator();
  chooser_->add_controls(*bar, views_->previous(), views_->next(), *baselines_->toggleViewAction());
  bar->addSeparator();
  bar->add(pipelines_->finding(), Words::always);
  for (QAction* tool : {&labels_->painting(), &pipelines_->deforming(), &pipelines_->fitting(),
                        &networks_->training()})
    bar->add(*tool);
  bar->addSeparator();
  for (QAction* step : {&edits.undoing(), &edits.redoing()}) bar->add(*step, Words::never);
  bar->add_stretch();
  bar->add(labels_->saving());
  bar->add(files_->exporting(), Words::always);
}

void MainWindow::make_room(bool filled) {
  for (QDockWidget* dock : std::exchange(docks_put_away_, {})) dock->show();
  if (!filled) return;
  docks_put_away_ = findChildren<QDockWidget*>();
  docks_put_away_.removeIf([](const QDockWidget* dock) { return dock->isHidden(); });
  for (QDockWidget* dock : docks_put_away_) dock->hide();
}

void MainWindow::connect_messages() {
  Banner& banner = pages_->banner();
  auto* status = new StatusBar(workspace_, jobs_, network_jobs_, view());
  setStatusBar(status);
  connect(status, &StatusBar::cancelled, this,
          [&](const QString& sentence) { banner.say(sentence, Banner::Kind::news); });
  connect(&workspace_, &Workspace::backend_settled, this, [&, this](const QString& warning) {
    told_of_tiles_ = warned_of_partial_view_ = false;
    if (!warning.isEmpty() && workspace_.observation()) banner.add(warning, Banner::Kind::warning);
    // Opening a file clears the banner.
    if (!warning.isEmpty() && !workspace_.observation())
      early_warnings_.push_back(warning.toStdString());
    if (view().frame().subject.waterfall) show_warnings(view().frame());
  });
  connect(&jobs_, &BackgroundJobs::failed, this, &MainWindow::show_error);
  connect(&jobs_, &BackgroundJobs::done, &banner, &Banner::report);
  connect(&network_jobs_, &NetworkJobs::failed, this, &MainWindow::show_error);
  connect(&network_jobs_, &NetworkJobs::done, &banner, &Banner::report);
  connect(&workspace_, &Workspace::failed, this, [this](const QString& sentence, int stage) {
    show_error(sentence);
    if (stage >= 0) stage_error_ = sentence;
  });
  connect(&workspace_, &Workspace::opening, &banner, &Banner::hide);
  connect(&workspace_, &Workspace::observation_changed, this, [this] {
    file_warnings_ = workspace_.warnings();
    tell_of_stored_edits();
    std::ranges::move(std::exchange(early_warnings_, {}), std::back_inserter(file_warnings_));
    told_of_tiles_ = warned_of_partial_view_ = false;
    if (workspace_.observation()->input().format.cube) suit_pipeline_to_cubes();
  });
  connect(&workspace_, &Workspace::frame_ready, this, [&, this](const Frame& frame) {
    banner.retract(std::exchange(stage_error_, {}));
    show_warnings(frame);
  });
  connect(&workspace_, &Workspace::choice_changed, this, &MainWindow::show_title);
}

void MainWindow::recall_preferences() {
  const Preferences preferences;
  if (!preferences.restore_layout(*this)) {
    constexpr QSize kUsualSize(1920, 1080);
    resize(screen()->availableSize().boundedTo(kUsualSize));
    // Only the window manager knows how much room its frame leaves.
    if (size() != kUsualSize || screen()->size() == kUsualSize) setWindowState(Qt::WindowMaximized);
  }
  labels_->hide();
  workspace_.change_request(
      [&](FrameRequest& request) { request.subject.display = preferences.display(); });
  try {
    workspace_.use_transmitters(preferences.transmitters());
  } catch (const std::exception& problem) {
    early_warnings_.push_back(
        fmt::format("{} The built-in table of transmitters is used instead.", problem.what()));
    workspace_.use_transmitters(std::nullopt);
  }
}

void MainWindow::show_error(const QString& sentence) {
  pages_->banner().say(sentence, Banner::Kind::error);
}

void MainWindow::show_title() {
  const Observation& observation = *workspace_.observation();
  const QString names =
      qt(observation.name_of_files(observation.groups()[workspace_.chosen().group]));
  setWindowTitle(names.section('/', -1, -1, QString::SectionSkipEmpty) + " – rfiscope");
}

void MainWindow::tell_of_stored_edits() {
  const EditBook& book = workspace_.edits();
  // The same files open again with every change of the selection.
  if (std::exchange(edits_told_of_, book.paths()) == book.paths() || book.edits()->empty()) return;
  pages_->banner().add(
      qt(fmt::format(
          "Using the painted labels {}. With Paint on, Ctrl+Z takes them back one by one.",
          book.paths().size() == 1 ? "in " + base_name(book.paths().front())
                                   : std::string("that lie beside the files"))),
      Banner::Kind::news);
}

void MainWindow::show_warnings(const Frame& frame) {
  constexpr std::size_t kMostLines = 3;
  if (file_warnings_.size() > kMostLines) {
    file_warnings_[kMostLines - 1] =
        fmt::format("There are {} more such notes.", file_warnings_.size() - kMostLines + 1);
    file_warnings_.resize(kMostLines);
  }
  const Shape shape = frame.subject.waterfall->layout().shape;
  const Shape whole = frame.subject.waterfall->whole->layout().shape;
  const bool is_final = workspace_.is_settled() && frame.backend == &workspace_.backend() &&
                        frame.subject.waterfall == workspace_.subject().waterfall;
  if (is_final && frame.in_tiles && !std::exchange(told_of_tiles_, true)) {
    file_warnings_.emplace_back(
        "This waterfall is read in tiles. The histograms, the score and the patches are those of "
        "the tile at the centre of the view.");
  }
  if (is_final && !frame.in_tiles && frame.subject.shows_waterfall() && shape != whole &&
      !std::exchange(warned_of_partial_view_, true)) {
    file_warnings_.push_back(
        fmt::format("Only the first {} x {} of {} x {} samples fit in memory with this pipeline; "
                    "Select shows another part.",
                    shape.rows, shape.cols, whole.rows, whole.cols));
  }
  if (file_warnings_.empty()) return;
  pages_->banner().add(qt(fmt::format("{}", fmt::join(file_warnings_, "\n"))),
                       Banner::Kind::warning);
  file_warnings_.clear();
}

void MainWindow::suit_pipeline_to_cubes() {
  Pipeline pipeline = workspace_.pipeline();
  for (Stage& stage : pipeline.stages) stage.enabled = stage.enabled && stage.type->takes_cubes;
  if (pipeline == workspace_.pipeline()) return;
  workspace_.replace_pipeline(pipeline);
  file_warnings_.emplace_back(
      "Only deform and fft take a cube, so the other stages are switched off.");
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Left || key == Qt::Key_Up) chooser_->step(-1);
  if (key == Qt::Key_Right || key == Qt::Key_Down) chooser_->step(1);
  if (key != Qt::Key_Escape) return;
  pages_->fill_with(std::nullopt);
  workspace_.change_request([](FrameRequest& request) { request.subject.until.reset(); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!local_paths(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  files_->open_paths(local_paths(*event->mimeData()));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  const auto may_stop = [this](const Worker& worker, const QString& job) {
    return !worker.busy() ||
           QMessageBox::question(this, "rfiscope", job + " is running. Abandon it?") ==
               QMessageBox::Yes;
  };
  event->setAccepted(may_stop(jobs_.exporter(), "An export") &&
                     may_stop(network_jobs_.trainer(), "A training") && files_->may_leave_edits() &&
                     networks_->may_drop_network() &&
                     (session_->holds_pipeline() || pipelines_->may_leave()));
  if (!event->isAccepted()) return;
  pages_->fill_with(std::nullopt);
  Preferences().remember(*this, workspace_.subject().display);
}

}  // namespace rfiscope::gui
