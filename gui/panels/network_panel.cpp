#include "gui/panels/network_panel.h"

#include <fmt/ranges.h>

#include <QFormLayout>

#include "gui/panels/plain_table.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr std::size_t kListedWaterfalls = 100;

}  // namespace

NetworkPanel::NetworkPanel(Workspace& workspace, NetworkJobs& jobs, NetworkActions& actions,
                           PageArea& pages)
    : workspace_(workspace), jobs_(jobs), actions_(actions) {
  train_->setObjectName("start training");
  table_->setObjectName("disagreements");
  table_->setHorizontalHeaderLabels({"misses", "false", "waterfall"});
  make_plain(*table_, 2);
  table_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  table_->setMinimumHeight(6 * fontMetrics().height());
  remarks_->setText(
      "Train fits a U-Net to the labels through this pipeline, and scores it on data that it has "
      "not seen. On the Compare page, it says whether B trains better than A.");

  auto* files = new QHBoxLayout;
  for (QAction* action : {&actions.opening(), &actions.saving()})
    files->addWidget(make_action_button(*action));
  files->addStretch();
  auto* ranking = new QHBoxLayout;
  ranking->addWidget(make_heading("Where it differs most"), 1);
  ranking->addWidget(make_action_button(actions.ranking()));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 6, 6, 6);
  column->addLayout(make_settings());
  column->addWidget(train_);
  column->addWidget(plot_);
  column->addWidget(result_);
  column->addWidget(remarks_);
  column->addLayout(files);
  column->addLayout(ranking);
  column->addWidget(table_, 1);

  connect(train_, &QPushButton::clicked, this, [this] {
    jobs_.trainer().busy() ? actions_.cancel_training() : actions_.training().trigger();
  });
  connect(table_, &QTableWidget::currentCellChanged, this, [this, &pages](int row) {
    if (row < 0) return;
    workspace_.choose(disagreements_.at(row).waterfall);
    pages.show_page(Page::network);
  });
  connect(&jobs, &NetworkJobs::training_started, this, [this](int pipelines, int steps) {
    plot_->start(pipelines, steps);
    result_->clear();
    remarks_->clear();
  });
  connect(&jobs, &NetworkJobs::learned, plot_, &TrainingPlot::add);
  connect(&jobs, &NetworkJobs::trained, this, &NetworkPanel::show_report);
  connect(&jobs, &NetworkJobs::ranked, this, &NetworkPanel::show_disagreements);
  connect(&jobs.trainer(), &Worker::submitted, this, &NetworkPanel::refresh);
  connect(&jobs.trainer(), &Worker::finished, this, [this] {
    if (plot_->points() == 0) plot_->hide();
    refresh();
  });
  connect(&workspace, &Workspace::subject_changed, this, &NetworkPanel::refresh);
  connect(&workspace, &Workspace::observation_changed, this, [this] { show_disagreements({}); });
  connect(&actions, &NetworkActions::network_changed, this, [this] { show_disagreements({}); });
  refresh();
}

QLayout* NetworkPanel::make_settings() {
  effort_->setObjectName("effort");
  for (const auto& [title, effort] : kEfforts)
    effort_->addItem(
        qt(fmt::format("{}: {}, {} steps", title,
                       TrainingEffort::kSizes.at(static_cast<int>(effort.size)), effort.steps)));
  effort_->setToolTip(
      "The U-Net's size, and how long it trains. Quick is enough to rank pipelines.");
  held_out_->setObjectName("held out");
  held_out_->addItems(
      {"the last fifth of the times", "a fifth of the files", "a fifth of the baselines"});
  held_out_->setToolTip("The data that the network is scored on, and does not learn from");
  connect(effort_, &QComboBox::activated, this, [this](int index) { actions_.effort() = index; });
  connect(held_out_, &QComboBox::activated, this,
          [this](int index) { actions_.held_out = static_cast<Splitting::By>(index); });
  auto* form = new QFormLayout;
  form->addRow("Effort", effort_);
  form->addRow("Hold out", held_out_);
  for (QComboBox* box : {effort_, held_out_})
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

void NetworkPanel::refresh() {
  effort_->setCurrentIndex(actions_.effort());
  train_->setText(jobs_.trainer().busy() ? "Cancel"
                  : actions_.compares()  ? "Train A and B"
                                         : "Train");
  result_->setVisible(!result_->text().isEmpty());
}

void NetworkPanel::show_report(const TrainReport& report) {
  plot_->finish(report);
  std::vector<std::string> lines;
  std::vector<std::string> remarks{
      fmt::format("Scored on {}. {}", report.held_out, report.truth_in_words())};
  if (report.results.size() > 1) {
    for (const TrainReport::Result& result : report.results) lines.push_back(result.in_words());
    lines.push_back(report.verdicts().front());
  } else {
    const Score& score = report.best().runs.front().held_out.score.value();
    lines.push_back(fmt::format("{}", fmt::join(score.figures(), ", ")));
    if (!score.recalls().empty())
      lines.push_back(fmt::format("Recall at {}", fmt::join(score.recalls(), ", ")));
  }
  std::ranges::copy(report.warnings, std::back_inserter(remarks));
  result_->setText(qt(fmt::format("{}", fmt::join(lines, "\n"))));
  remarks_->setText(qt(fmt::format("{}", fmt::join(remarks, "\n"))));
}

void NetworkPanel::show_disagreements(std::vector<Disagreement> disagreements) {
  table_->setRowCount(0);
  disagreements_ = std::move(disagreements);
  disagreements_.resize(std::min(disagreements_.size(), kListedWaterfalls));
  table_->setRowCount(static_cast<int>(disagreements_.size()));
  for (int row = 0; const auto& [id, misses, false_flags] : disagreements_) {
    const Observation& observation = *workspace_.observation();
    const WaterfallGroup& group = observation.groups()[id.group];
    std::string name = observation.title_of(group) + " " + group.pols[id.pol].name;
    if (group.spw != 0) name += fmt::format(", window {}", group.spw);
    if (observation.series().size() > 1) name += ", " + observation.name_of_files(group);
    fill_row(*table_, row++, {QString::number(misses), QString::number(false_flags), qt(name)});
  }
  fit_columns(*table_);
}

}  // namespace rfiscope::gui
