#include "gui/panels/channel_panel.h"

#include <QBoxLayout>

#include "core/text.h"
#include "gui/dialogs/ask_where.h"
#include "gui/panels/parameter_editor.h"
#include "gui/panels/plain_table.h"
#include "gui/text.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {
namespace {

constexpr int kListedChannels = 100;
constexpr int kTransmitterColumn = 4;

const Parameter& threshold() {
  static const Parameter parameter{
      .title = "Noise spectrum's threshold",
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

ChannelPanel::ChannelPanel(Workspace& workspace, BackgroundJobs& jobs)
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
  table_->setHorizontalHeaderLabels({"channel", "MHz", "labelled", "masked", "transmitter"});
  table_->horizontalHeaderItem(2)->setToolTip("By the file, by hand or by the pipeline's flaggers");
  table_->horizontalHeaderItem(3)->setToolTip("In the noise spectrum");
  make_plain(*table_, kTransmitterColumn);

  auto* buttons = new QHBoxLayout;
  buttons->addWidget(label_);
  buttons->addStretch();
  buttons->addWidget(save_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(make_heading("Worst channels"));
  column->addWidget(make_threshold());
  column->addWidget(summary_);
  column->addLayout(buttons);
  column->addWidget(table_, 1);

  connect(label_, &QPushButton::clicked, this, &ChannelPanel::label_the_mask);
  connect(save_, &QPushButton::clicked, this, &ChannelPanel::save_table);
  connect(table_, &QTableWidget::cellClicked, this,
          [this](int row) { emit channel_picked(findings_->channels[row].channel); });
  connect(&workspace, &Workspace::frame_ready, this, &ChannelPanel::show_frame);
  connect(&workspace, &Workspace::observation_changed, this,
          [this] { show_frame({.subject = {.page = Page::overview}}); });
  show_frame({.subject = {.page = Page::overview}});
}

QWidget* ChannelPanel::make_threshold() {
  auto* editor = new ParameterEditor(threshold(), "threshold");
  editor->display(threshold().initial, {});
  connect(editor, &ParameterEditor::refused, this, &ChannelPanel::said);
  connect(editor, &ParameterEditor::edited, this, [this](const Value& value) {
    workspace_.change_request(
        [&](FrameRequest& request) { request.subject.noise_limit = value.numbers.front(); });
  });
  return editor;
}

void ChannelPanel::show_frame(const Frame& frame) {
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
    fill_row(
        *table_, row,
        {QString::number(whole.channels.first + channel),
         whole.frequencies_hz.known() ? QString::number(whole.frequencies_hz[channel] / 1e6, 'g', 7)
                                      : "",
         percent_in_words(labelled), percent_in_words(noisy),
         qt(findings_->transmitters_in(channel))});
    table_->item(row, 1)->setToolTip(
        QString("%1 dB above its neighbours").arg(excess_db, 0, 'f', 1));
  }
  fit_columns(*table_);
}

void ChannelPanel::label_the_mask() {
  const std::vector<Rectangle>& rectangles = findings_->rectangles;
  emit said(qt("Labelled " + count_of(std::ssize(rectangles), "rectangle") +
               " on every baseline; Ctrl+Z undoes it."));
  workspace_.add_stroke(edits_for(*workspace_.observation(), findings_->window->whole, 0,
                                  rectangles, true, Edit::Reach::baselines),
                        findings_->window->whole.series);
}

void ChannelPanel::save_table() {
  const std::shared_ptr<const Findings> findings = findings_;
  const Path path = ask_where(window(), "Save the channels", "channels.csv", "CSV (*.csv)");
  if (path.empty()) return;
  jobs_.start_saving(path, "channels", [findings](PendingFile& file) {
    file.write(findings->csv());
    file.commit();
  });
}

}  // namespace rfiscope::gui
