#include "gui/panels/findings_panel.h"

#include <QBoxLayout>

#include "core/text.h"
#include "gui/dialogs/ask_where.h"
#include "gui/panels/parameter_editor.h"
#include "gui/panels/plain_table.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr int kListedChannels = 100;

const Parameter& threshold() {
  static const Parameter parameter{
      .title = "Threshold",
      .initial = to_value(kUsualNoiseLimit),
      .help =
          "The noise spectrum is the baselines' mean residual. It is masked where a sample stands "
          "out by more than this, or a run by as much in all.",
      .range = kNoiseLimits,
      .usual = Range{3, 50},
      .slider = Parameter::Slider::logarithmic,
      .unit = "σ"};
  return parameter;
}

}  // namespace

FindingsPanel::FindingsPanel(Workspace& workspace, BackgroundJobs& jobs)
    : workspace_(workspace), jobs_(jobs) {
  summary_->setObjectName("findings");
  summary_->setWordWrap(true);
  summary_->setForegroundRole(QPalette::PlaceholderText);
  label_->setObjectName("label the mask");
  label_->setToolTip(
      "Adds what the noise spectrum masks to the painted labels, as one step of undo");
  save_->setObjectName("save table");
  save_->setToolTip("Saves all the channels, the worst first");
  table_->setObjectName("worst channels");
  table_->setHorizontalHeaderLabels({"channel", "MHz", "labelled", "masked", "dB", "transmitter"});
  table_->horizontalHeaderItem(4)->setToolTip("How far its mean amplitude exceeds its neighbours'");
  make_plain(*table_, 5);
  table_->setTextElideMode(Qt::ElideRight);
  for (int column = 0; column < 5; ++column)
    table_->setColumnWidth(column, fontMetrics().horizontalAdvance(column == 1   ? "0000.000"
                                                                   : column == 4 ? "00.0"
                                                                                 : "labelled") +
                                       10);

  auto* buttons = new QHBoxLayout;
  buttons->addWidget(label_);
  buttons->addStretch();
  buttons->addWidget(save_);
  auto* column = new QVBoxLayout(this);
  column->addWidget(make_threshold());
  column->addWidget(summary_);
  column->addLayout(buttons);
  column->addWidget(table_, 1);
  auto* scope = new QLabel("Labels here are the file's, the painted ones and the flaggers'.");
  scope->setWordWrap(true);
  scope->setForegroundRole(QPalette::PlaceholderText);
  column->addWidget(scope);

  connect(label_, &QPushButton::clicked, this, &FindingsPanel::label_the_mask);
  connect(save_, &QPushButton::clicked, this, &FindingsPanel::save_table);
  connect(table_, &QTableWidget::cellClicked, this,
          [this](int row) { emit channel_picked(findings_->channels[row].channel); });
  connect(&workspace, &Workspace::frame_ready, this, &FindingsPanel::show_frame);
  connect(&workspace, &Workspace::observation_changed, this,
          [this] { show_frame({.subject = {.page = Page::overview}}); });
  show_frame({.subject = {.page = Page::overview}});
}

QWidget* FindingsPanel::make_threshold() {
  auto* editor = new ParameterEditor(threshold(), "threshold");
  editor->display(threshold().initial, {});
  connect(editor, &ParameterEditor::refused, this, &FindingsPanel::said);
  connect(editor, &ParameterEditor::edited, this, [this](const Value& value) {
    workspace_.change_request(
        [&](FrameRequest& request) { request.subject.noise_limit = value.numbers.front(); });
  });
  return editor;
}

void FindingsPanel::show_frame(const Frame& frame) {
  // A frame of the files that were open before may still arrive.
  const bool current = frame.subject.survey == workspace_.subject().survey || !frame.findings;
  if (frame.subject.page != Page::overview || !current ||
      (findings_ && frame.findings == findings_))
    return;
  findings_ = frame.findings;
  const bool complete = findings_ && frame.subject.survey->complete;
  label_->setEnabled(complete && !findings_->rectangles.empty());
  save_->setEnabled(complete);
  summary_->setText("The threshold applies once the survey is complete.");
  table_->setRowCount(
      findings_ ? std::min(kListedChannels, static_cast<int>(findings_->channels.size())) : 0);
  if (!findings_) return;

  const WaterfallGroup& whole = findings_->window->whole;
  double masked = 0;
  for (const RankedChannel& channel : findings_->channels)
    masked += channel.noisy / static_cast<double>(findings_->channels.size());
  if (complete)
    summary_->setText("It masks " + percent_in_words(masked) + " of the noise spectrum.");
  for (int row = 0; row < table_->rowCount(); ++row) {
    const auto [channel, labelled, noisy, excess_db] = findings_->channels[row];
    const QStringList cells{QString::number(whole.channels.first + channel),
                            whole.frequencies_hz.known()
                                ? QString::number(whole.frequencies_hz[channel] / 1e6, 'g', 7)
                                : "",
                            percent_in_words(labelled),
                            percent_in_words(noisy),
                            QString::number(excess_db, 'f', 1),
                            qt(findings_->transmitters_in(channel))};
    for (int column = 0; column < cells.size(); ++column) {
      auto* item = new QTableWidgetItem(cells[column]);
      item->setTextAlignment(Qt::AlignVCenter | (column < 5 ? Qt::AlignRight : Qt::AlignLeft));
      if (column == 5) item->setToolTip("<p>" + cells[column].toHtmlEscaped() + "</p>");
      table_->setItem(row, column, item);
    }
  }
}

void FindingsPanel::label_the_mask() {
  const std::vector<Rectangle>& rectangles = findings_->rectangles;
  emit said(qt("Labelled " + count_of(std::ssize(rectangles), "rectangle") +
               " on every baseline; Ctrl+Z undoes it."));
  workspace_.add_stroke(edits_for(*workspace_.observation(), findings_->window->whole, 0,
                                  rectangles, true, Edit::Reach::baselines),
                        findings_->window->whole.series);
}

void FindingsPanel::save_table() {
  const std::shared_ptr<const Findings> findings = findings_;
  const Path path = ask_where(window(), "Save the channels", "channels.csv", "CSV (*.csv)");
  if (path.empty()) return;
  jobs_.start_saving(path, "channels", [findings](PendingFile& file) {
    file.write(findings->csv());
    file.commit();
  });
}

}  // namespace rfiscope::gui
