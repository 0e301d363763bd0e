#include "gui/panels/pipeline_panel.h"

#include <QEvent>
#include <QPushButton>

#include <algorithm>

#include "config/values.h"
#include "core/text.h"
#include "gui/panels/number_editor.h"
#include "gui/panels/stage_card.h"
#include "gui/text.h"
#include "gui/theme.h"
#include "gui/widgets/controls.h"
#include "stages/roles.h"

namespace rfiscope::gui {

PipelinePanel::PipelinePanel(Workspace& workspace, const QList<QAction*>& files, QAction& new_draw)
    : workspace_(workspace), stages_(new StageList(all_stages(), "")) {
  auto* content = new QWidget;
  auto* column = new QVBoxLayout(content);
  column->setContentsMargins(6, 0, 6, 6);
  column->addWidget(make_label_warning());
  column->addWidget(stages_);
  column->addStretch();
  column->addLayout(make_seed_row(new_draw));
  scroller_ = make_scrolling(content);
  auto* whole = new QVBoxLayout(this);
  whole->setContentsMargins({});
  whole->setSpacing(0);
  whole->addLayout(make_header(files));
  whole->addWidget(scroller_);

  connect(stages_, &StageList::refused, this, &PipelinePanel::refused);
  connect(stages_, &StageList::edited, this, [this](const std::vector<Stage>& stages) {
    workspace_.set_pipeline({workspace_.pipeline().seed, stages});
  });
  connect(&workspace, &Workspace::pipeline_changed, this, &PipelinePanel::refresh);
  connect(stages_, &StageList::picked, this, [this](std::optional<int> stage) {
    workspace_.change_request([&](FrameRequest& request) { request.subject.until = stage; });
  });
  connect(&workspace, &Workspace::frame_ready, this, &PipelinePanel::show_frame);
  connect(&workspace, &Workspace::subject_changed, this, [this] {
    for (int stage = 0; StageCard * card : stages_->cards())
      card->set_shown(stage++ == workspace_.subject().until);
  });
  connect(&workspace, &Workspace::observation_changed, this, &PipelinePanel::show_warnings);
  connect(&workspace.surveys(), &SurveySource::changed, this, &PipelinePanel::show_warnings);
  connect(&workspace.advisor(), &Advisor::advised, this, [this](const Advice& advice) {
    advice_ = advice;
    advised_on_ = workspace_.pipeline();
    show_warnings();
  });
  connect(&workspace, &Workspace::failed, this, [this](const QString& sentence, int stage) {
    if (stage < 0) return;
    error_ = {stage, sentence.toStdString()};
    show_warnings();
  });
  refresh();
}

QLayout* PipelinePanel::make_header(const QList<QAction*>& files) {
  auto* row = new QHBoxLayout;
  row->setContentsMargins(6, 4, 6, 2);
  row->setSpacing(2);
  for (QAction* action : files) row->addWidget(make_action_button(*action));
  row->addStretch();
  row->addWidget(alarm_);
  alarm_->setObjectName("alarm");
  alarm_->setAutoRaise(true);
  connect(alarm_, &QToolButton::clicked, this, [this] {
    const auto warned = std::ranges::find_if(
        stages_->cards(), [](const StageCard* card) { return !card->notice().text().isEmpty(); });
    scroller_->ensureWidgetVisible(warned != stages_->cards().end() ? &(*warned)->notice()
                                                                    : label_warning_);
  });
  return row;
}

void PipelinePanel::unfold(int stage) {
  stages_->cards()[stage]->set_unfolded(true);
}

QWidget* PipelinePanel::make_label_warning() {
  label_warning_->setObjectName("label warning");
  label_warning_->setTextFormat(Qt::PlainText);
  label_warning_->setWordWrap(true);
  auto* mend = new QPushButton("Add blank");
  mend->setObjectName("add blank");
  connect(mend, &QPushButton::clicked, this, [this] {
    Pipeline pipeline = workspace_.pipeline();
    LabelSources::add_blanking(pipeline);
    workspace_.set_pipeline(pipeline);
  });
  auto* box = new QWidget;
  auto* column = new QVBoxLayout(box);
  column->setContentsMargins(8, 0, 8, 4);
  column->addWidget(label_warning_);
  column->addWidget(mend, 0, Qt::AlignLeft);
  box->hide();
  return box;
}

QLayout* PipelinePanel::make_seed_row(QAction& new_draw) {
  seed_->setObjectName("seed");
  seed_->setAccessibleName("seed");
  seed_->setToolTip("Decides every random draw, here and in the export.");
  on_typed(*seed_, [this](const QString& text) {
    const Parameter seed{
        .type = Parameter::Type::integer, .initial = to_value(0.0), .range = {0, UINT32_MAX}};
    try {
      const double number = parse_value(seed, {text.toStdString()}).numbers.front();
      workspace_.set_pipeline({static_cast<std::uint32_t>(number), workspace_.pipeline().stages});
    } catch (const Error& problem) {
      refresh();
      emit refused(QString("seed ") + problem.what());
    }
  });
  auto* row = new QHBoxLayout;
  row->setContentsMargins(4, 0, 0, 0);
  row->addWidget(new QLabel("Seed"));
  row->addWidget(seed_, 1);
  row->addWidget(make_action_button(new_draw));
  return row;
}

void PipelinePanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange && layout() != nullptr) show_warnings();
  QWidget::changeEvent(event);
}

void PipelinePanel::refresh() {
  const Pipeline& pipeline = workspace_.pipeline();
  stages_->display(pipeline.stages, inputs_);
  display_text(*seed_, QString::number(pipeline.seed));
  if (std::ranges::equal(pipeline.stages, names_, {}, &Stage::name)) return;
  names_.clear();
  std::ranges::transform(pipeline.stages, std::back_inserter(names_), &Stage::name);
  warnings_.clear();
  error_.reset();
  advice_ = {};
  show_warnings();
}

void PipelinePanel::show_frame(const Frame& frame) {
  if (frame.subject.pipeline != workspace_.pipeline() || frame.subject.dataset) return;
  inputs_ = frame.plan.stage_inputs;
  warnings_ = frame.plan.warnings;
  error_.reset();
  stage_ms_ = frame.stage_ms;
  refresh();
  show_warnings();
}

void PipelinePanel::show_warnings() {
  const FrameSubject& subject = workspace_.subject();
  std::vector<StageWarning> stage_warnings = error_ ? std::vector{*error_} : warnings_;
  if (!error_) std::ranges::copy(advice_.idle, std::back_inserter(stage_warnings));
  QStringList all;
  for (int stage = 0; StageCard * card : stages_->cards()) {
    const Stage& settings = subject.pipeline.stages[stage];
    QStringList sentences;
    for (const StageWarning& each : stage_warnings) {
      // Drops the stage's name from the sentence, since the card shows it.
      if (each.stage == stage && settings.enabled) sentences << qt(each.sentence).section("): ", 1);
    }
    card->set_notice(sentences.join('\n'),
                     error_ ? error_colour(palette()) : warning_colour(palette()));
    for (const QString& sentence : sentences)
      all << (qt(settings.name) + ": " + sentence).toHtmlEscaped();
    // A stage may have been edited since the advice came.
    const bool unchanging = std::ranges::count(advice_.placeholders, stage) > 0 &&
                            settings == advised_on_.stages[stage];
    QString tag = unchanging ? "changes nothing" : "";
    if (stage == subject.until && stage_ms_)
      tag = QString("%1 ms on its own").arg(*stage_ms_, 0, 'f', 2);
    card->set_tag(tag);
    ++stage;
  }
  const auto& survey = workspace_.surveys().survey();
  const auto warning =
      survey && survey->complete ? survey->sources.warning(subject.pipeline) : std::nullopt;
  QPalette coloured;
  coloured.setColor(QPalette::WindowText, warning_colour(palette()));
  label_warning_->setPalette(coloured);
  label_warning_->setText(qt(warning.value_or("")));
  label_warning_->parentWidget()->setVisible(warning.has_value());
  if (warning) all << qt(*warning);
  coloured.setColor(QPalette::ButtonText, warning_colour(palette()));
  alarm_->setPalette(coloured);
  alarm_->setText(all.empty() ? "" : qt("⚠ " + count_of(all.size(), "warning")));
  alarm_->setToolTip("<p>" + all.join("</p><p>") + "</p>");
  alarm_->setEnabled(!all.empty());
}

}  // namespace rfiscope::gui
