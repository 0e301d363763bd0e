#include "gui/panels/antenna_panel.h"

#include <QBoxLayout>

#include <algorithm>

#include "core/text.h"
#include "gui/panels/plain_table.h"
#include "gui/text.h"
#include "gui/theme.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {
namespace {

/// Returns a rectangle for each unbroken run of times, so that none covers an unselected scan.
std::vector<Rectangle> selected_parts(const WaterfallGroup& group) {
  std::vector<Break> ends = group.breaks();
  ends.push_back({group.times_jd.size()});
  std::vector<Rectangle> parts;
  for (int first = 0; const Break end : ends) {
    parts.push_back({{0, group.channels.count}, Span{first, end.time - first}});
    first = end.time;
  }
  return parts;
}

QString verdict_on(const Findings& findings) {
  constexpr std::size_t kFewestToCompare = 4;
  std::vector<std::string> odd;
  for (const RankedAntenna& each : findings.antennas) {
    if (!each.oddity.empty())
      odd.push_back(antenna_title(findings.window->antenna_names, each.antenna));
  }
  if (odd.size() == 1)
    return qt("Antenna " + odd.front() + " stands out: " + findings.antennas.front().oddity + ".");
  if (!odd.empty()) return qt("Antennas " + list_of(odd, "and") + " stand out.");
  const auto compared = std::ranges::count_if(
      findings.antennas, [](const RankedAntenna& each) { return std::isfinite(each.noise_db); });
  return std::cmp_less(compared, kFewestToCompare)
             ? "There are too few baselines to tell whether an antenna stands out."
             : "No antenna stands out.";
}

}  // namespace

AntennaPanel::AntennaPanel(Workspace& workspace, Banner& banner)
    : workspace_(workspace), banner_(banner), summary_(make_paragraph("antenna findings")) {
  table_->setObjectName("antennas");
  table_->setHorizontalHeaderLabels({"antenna", "labelled", "noise", ""});
  table_->horizontalHeaderItem(2)->setToolTip(
      "Against the other antennas, in the polarisation where it differs most");
  make_plain(*table_, 3);
  auto* row = new QHBoxLayout;
  buttons_ = {add_button(*row, "Open", "Lists its baselines, and shows the most labelled",
                         &AntennaPanel::open),
              add_button(*row, "Label", "Labels all of its selected data, as one step of undo",
                         &AntennaPanel::label),
              add_button(*row, "Exclude",
                         "Leaves it out of the selection, and so of datasets; it does not flag it",
                         &AntennaPanel::exclude)};
  include_->setObjectName("include antennas");
  include_->setFocusPolicy(Qt::TabFocus);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(make_heading("Antennas"));
  column->addWidget(summary_);
  column->addWidget(table_, 1);
  column->addLayout(row);
  column->addWidget(include_);
  hide();

  connect(include_, &QPushButton::clicked, this, [this] { workspace_.exclude_antennas({}); });
  connect(table_, &QTableWidget::itemSelectionChanged, this, [this] {
    for (QPushButton* button : buttons_) button->setEnabled(chosen().has_value());
  });
  connect(table_, &QTableWidget::cellDoubleClicked, buttons_.front(), &QPushButton::click);
  connect(&workspace, &Workspace::frame_ready, this, &AntennaPanel::show_frame);
  connect(&workspace, &Workspace::observation_changed, this,
          [this] { show_findings(nullptr, false); });
}

QPushButton* AntennaPanel::add_button(QBoxLayout& row, const QString& text, const QString& tip,
                                      void (AntennaPanel::*act)(int)) {
  auto* button = new QPushButton(text);
  button->setObjectName(text.toLower() + " antenna");
  button->setToolTip(tip);
  button->setEnabled(false);
  // A clicked button would pass the focus to the next control when it is disabled.
  button->setFocusPolicy(Qt::TabFocus);
  connect(button, &QPushButton::clicked, this, [=, this] {
    if (const std::optional<int> antenna = chosen()) (this->*act)(*antenna);
  });
  row.addWidget(button);
  return button;
}

std::optional<int> AntennaPanel::chosen() const {
  const QList<QTableWidgetItem*> cells = table_->selectedItems();
  return cells.empty() || !findings_
             ? std::nullopt
             : std::optional(findings_->antennas.at(cells.front()->row()).antenna);
}

QString AntennaPanel::title_of(int antenna) const {
  return qt(antenna_title(findings_->window->antenna_names, antenna));
}

void AntennaPanel::show_frame(const Frame& frame) {
  // A frame of the files that were open before may still arrive.
  if (frame.findings && frame.subject.survey == workspace_.subject().survey &&
      frame.findings != findings_)
    show_findings(frame.findings, frame.subject.survey->complete);
}

void AntennaPanel::show_findings(std::shared_ptr<const Findings> findings, bool complete) {
  const std::optional<int> before = chosen();
  table_->setRowCount(0);
  findings_ = complete ? std::move(findings) : nullptr;
  const Observation& observation = *workspace_.observation();
  const std::string& excluded = observation.input().selection.exclude_antenna;
  setVisible(observation.groups().front().baseline.known());
  include_->setVisible(!excluded.empty());
  summary_->setText(
      (findings_ ? verdict_on(*findings_) : "They are compared once the survey is complete.") +
      qt(excluded.empty() ? "" : " The selection excludes " + excluded + "."));
  if (!findings_) return;

  table_->setRowCount(static_cast<int>(findings_->antennas.size()));
  for (int row = 0; const auto& [antenna, labelled, noise_db, oddity] : findings_->antennas) {
    const bool measured = std::isfinite(noise_db) && !oddity.starts_with("no signal");
    fill_row(*table_, row,
             {title_of(antenna), std::isnan(labelled) ? "" : percent_in_words(labelled),
              measured ? qt(fmt::format("{:+.1f} dB", noise_db)) : "", qt(oddity)});
    table_->item(row, 3)->setForeground(warning_colour(palette()));
    if (antenna == before || (row == 0 && !oddity.empty())) table_->selectRow(row);
    ++row;
  }
  fit_columns(*table_);
}

void AntennaPanel::label(int antenna) {
  const Observation& observation = *workspace_.observation();
  const int series = findings_->window->whole.series;
  Edits edits;
  for (const WaterfallGroup& group : observation.groups()) {
    if (group.series != series ||
        (group.baseline.ant1 != antenna && group.baseline.ant2 != antenna))
      continue;

    std::ranges::move(
        edits_for(observation, group, 0, selected_parts(group), true, Edit::Reach::pols),
        std::back_inserter(edits));
  }
  banner_.say(QString("Labelled antenna %1 in %2; Ctrl+Z undoes it.")
                  .arg(title_of(antenna), qt(observation.name_of_files(findings_->window->whole))
                                              .section('/', -1, -1, QString::SectionSkipEmpty)),
              Banner::Kind::news);
  workspace_.add_stroke(edits, series);
}

void AntennaPanel::exclude(int antenna) {
  if (findings_->antennas.size() <= 2) {
    banner_.say("Without that antenna there would be no cross-correlation left.",
                Banner::Kind::error);
    return;
  }
  const std::string before = workspace_.observation()->input().selection.exclude_antenna;
  const QString title = title_of(antenna);
  workspace_.exclude_antennas((before.empty() ? "" : before + ",") +
                              selector_of(findings_->window->antenna_names, antenna));
  banner_.say("Antenna " + title +
                  " is left out of datasets and copied commands; Ctrl+Z undoes it. Saved flags "
                  "leave its data as they are in the file, so to flag it, use Label instead.",
              Banner::Kind::news);
}

}  // namespace rfiscope::gui
