#include "gui/main_window.h"

#include <fmt/ranges.h>

#include <QActionGroup>
#include <QDockWidget>
#include <QDropEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QTabWidget>

#include "gui/actions/edit_actions.h"
#include "gui/actions/help_actions.h"
#include "gui/actions/label_tools.h"
#include "gui/bars/status_bar.h"
#include "gui/panels/findings_panel.h"
#include "gui/panels/pipeline_panel.h"
#include "gui/panels/yaml_panel.h"
#include "gui/preferences.h"
#include "gui/text.h"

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

MainWindow::MainWindow(Workspace& workspace, const std::string& origin)
    : workspace_(workspace),
      jobs_(workspace),
      pages_(new PageArea(workspace)),
      chooser_(new WaterfallChooser(workspace)) {
  setWindowTitle("rfiscope");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  setCentralWidget(pages_);
  add_docks();
  add_actions(origin);
  connect_messages();
  recall_preferences();
  view().setFocus();
}

void MainWindow::add_docks() {
  auto* stages = new PipelinePanel(workspace_);
  auto* findings = new FindingsPanel(workspace_, jobs_);
  auto* panels = new QTabWidget;
  panels->setDocumentMode(true);
  panels->tabBar()->setObjectName("panels");
  panels->tabBar()->setFocusPolicy(Qt::NoFocus);
  panels->setCornerWidget(stages->alarm());
  connect(stages->alarm(), &QToolButton::pressed, panels, [panels] { panels->setCurrentIndex(0); });
  panels->addTab(stages, "Pipeline");
  panels->addTab(new YamlPanel(workspace_), "YAML");
  const int findings_tab = panels->addTab(findings, "Worst channels");
  connect(stages, &PipelinePanel::refused, this, &MainWindow::show_error);
  connect(findings, &FindingsPanel::channel_picked, this,
          [this](int channel) { pages_->go_to(channel); });
  connect(findings, &FindingsPanel::said, this,
          [this](const QString& sentence) { pages_->banner().say(sentence, Banner::Kind::news); });
  connect(pages_, &PageArea::antenna_picked, chooser_, &WaterfallChooser::show_antenna);
  // Choosing the "Worst channels" tab shows the Overview page, and the reverse.
  connect(panels, &QTabWidget::currentChanged, this, [=, this](int tab) {
    if (tab == findings_tab) pages_->show_page(Page::overview);
  });
  connect(&workspace_, &Workspace::subject_changed, this,
          [=, this, before = Page::channels]() mutable {
            const Page page = workspace_.subject().page;
            if (std::exchange(before, page) == page) return;
            if (page == Page::overview) panels->setCurrentIndex(findings_tab);
            if (page != Page::overview && panels->currentIndex() == findings_tab)
              panels->setCurrentIndex(0);
          });

  const auto add = [this](const char* title, QWidget* content, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(title);
    dock->setFeatures(QDockWidget::NoDockWidgetFeatures);
    dock->setWidget(content);
    addDockWidget(area, dock);
    return dock;
  };
  add("Baselines", chooser_, Qt::LeftDockWidgetArea);
  add("Pipeline", panels, Qt::RightDockWidgetArea)->setTitleBarWidget(new QWidget);
}

void MainWindow::add_actions(const std::string& origin) {
  const auto menu = [this](const char* title) -> QMenu& { return *menuBar()->addMenu(title); };
  QMenu& file_menu = menu("&File");
  QMenu& edit_menu = menu("&Edit");
  views_ = new ViewActions(workspace_, *pages_, *chooser_, menu("&View"));
  pipelines_ = new PipelineActions(workspace_, jobs_, *pages_, menu("&Pipeline"), origin);
  files_ = new FileActions(workspace_, jobs_, *pages_, *pipelines_, file_menu);
  auto* labels = new LabelTools(workspace_, jobs_, *pages_, menu("&Labels"));
  auto* edits =
      new EditActions(workspace_, jobs_, *pages_, *pipelines_, labels->painting(), edit_menu);
  add_help_menu(*menuBar());

  QToolBar& bar = *addToolBar("Tools");
  bar.setObjectName("Tools");
  bar.setMovable(false);
  views_->add_to(bar);
  chooser_->add_controls(bar);
  bar.addAction(&files_->selecting());
  bar.addSeparator();
  edits->add_to(bar);
  bar.addSeparator();
  pipelines_->add_tools(bar);
  bar.addAction(&labels->painting());
  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  bar.addWidget(gap);
  pipelines_->add_files(bar);
  bar.addAction(&files_->exporting());
  addToolBarBreak();
  addToolBar(labels);

  // Deforming and painting both use the mouse, so only one can be on.
  auto* tools = new QActionGroup(this);
  tools->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  for (QAction* tool : {&pipelines_->deforming(), &labels->painting()}) tools->addAction(tool);
}

void MainWindow::connect_messages() {
  Banner& banner = pages_->banner();
  auto* status = new StatusBar(workspace_, jobs_, view());
  setStatusBar(status);
  connect(status, &StatusBar::cancelled, this,
          [&](const QString& sentence) { banner.say(sentence, Banner::Kind::news); });
  connect(&view(), &WaterfallView::failed, this, &MainWindow::show_error);
  connect(&workspace_, &Workspace::left_gpu, this, [&, this](const QString& sentence) {
    banner.say(sentence, Banner::Kind::warning);
    told_of_tiles_ = warned_of_partial_view_ = false;
  });
  connect(&jobs_, &BackgroundJobs::failed, this, &MainWindow::show_error);
  connect(&jobs_, &BackgroundJobs::done, &banner, &Banner::report);
  connect(&workspace_, &Workspace::failed, this, [this](const QString& sentence, int stage) {
    show_error(sentence);
    if (stage >= 0) stage_error_ = sentence;
  });
  connect(&workspace_, &Workspace::opening, &banner, &Banner::hide);
  connect(&workspace_, &Workspace::observation_changed, this, [this] {
    file_warnings_ = workspace_.warnings();
    if (table_fault_) file_warnings_.push_back(std::exchange(table_fault_, std::nullopt).value());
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
  if (!preferences.restore_layout(*this)) resize(screen()->availableSize().boundedTo({1680, 1000}));
  findChild<LabelTools*>()->hide();
  workspace_.change_request(
      [&](FrameRequest& request) { request.subject.display = preferences.display(); });
  try {
    workspace_.use_transmitters(preferences.transmitters());
  } catch (const std::exception& problem) {
    table_fault_ =
        fmt::format("{} The built-in table of transmitters is used instead.", problem.what());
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

void MainWindow::show_warnings(const Frame& frame) {
  constexpr std::size_t kMostLines = 3;
  if (file_warnings_.size() > kMostLines) {
    file_warnings_[kMostLines - 1] =
        fmt::format("There are {} more such notes.", file_warnings_.size() - kMostLines + 1);
    file_warnings_.resize(kMostLines);
  }
  const Shape shape = frame.subject.waterfall->layout().shape;
  const Shape whole = frame.subject.waterfall->whole->layout().shape;
  if (frame.in_tiles && !std::exchange(told_of_tiles_, true)) {
    file_warnings_.emplace_back(
        "This waterfall is read in tiles. The histograms, the score and the patches are those of "
        "the tile at the centre of the view.");
  }
  if (!frame.in_tiles && frame.subject.page != Page::overview && shape != whole &&
      !std::exchange(warned_of_partial_view_, true)) {
    file_warnings_.push_back(
        fmt::format("The pipeline needs a whole axis, and only the first {} x {} of {} x {} "
                    "samples fit in memory; Select data… shows another part.",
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
  if (key == Qt::Key_Escape)
    workspace_.change_request([](FrameRequest& request) { request.subject.until.reset(); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!local_paths(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  files_->open_paths(local_paths(*event->mimeData()));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  const auto confirmed = [this] {
    return QMessageBox::question(this, "rfiscope", "An export is running. Abandon it?") ==
           QMessageBox::Yes;
  };
  event->setAccepted((!jobs_.exporter().busy() || confirmed()) && files_->may_leave_edits() &&
                     pipelines_->may_leave());
  if (event->isAccepted()) Preferences().remember(*this, workspace_.subject().display);
}

}  // namespace rfiscope::gui
