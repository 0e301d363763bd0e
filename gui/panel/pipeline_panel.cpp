#include "gui/panel/pipeline_panel.h"

#include "config/values.h"
#include "gui/panel/number_editor.h"
#include "gui/panel/stage_card.h"
#include "gui/text.h"
#include "gui/theme.h"
#include "stages/stages.h"

namespace rfiscope::gui {

PipelinePanel::PipelinePanel(Workspace& workspace)
    : workspace_(workspace), stages_(new StageList(all_stages(), "")) {
  auto* content = new QWidget;
  auto* column = new QVBoxLayout(content);
  column->setContentsMargins(6, 6, 6, 6);
  column->addWidget(stages_);
  column->addLayout(make_seed_row());
  column->addStretch();
  setWidget(content);
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);

  connect(stages_, &StageList::refused, this, &PipelinePanel::refused);
  connect(stages_, &StageList::edited, this, [this](const std::vector<Stage>& stages) {
    workspace_.set_pipeline({workspace_.pipeline().seed, stages});
  });
  connect(&workspace, &Workspace::pipeline_changed, this, &PipelinePanel::refresh);
  connect(&workspace, &Workspace::frame_ready, this, [this](const Frame& frame) {
    if (frame.subject.pipeline != workspace_.pipeline()) return;
    inputs_ = frame.plan.stage_inputs;
    refresh();
    show_notices(frame.plan.warnings, warning_colour(palette()));
  });
  connect(&workspace, &Workspace::failed, this, [this](const QString& sentence, int stage) {
    if (stage < 0) return;
    show_notices(std::array{Notice{stage, sentence.toStdString()}}, error_colour(palette()));
  });
  refresh();
}

QLayout* PipelinePanel::make_seed_row() {
  seed_->setObjectName("seed");
  seed_->setAccessibleName("seed");
  seed_->setToolTip("Decides every random draw, here and in the export.");
  on_typed(*seed_, [this](const QString& text) {
    const Parameter seed{
        .type = Parameter::Type::integer, .initial = of(0.0), .range = {0, UINT32_MAX}};
    try {
      const double number = parse_value(seed, {text.toStdString()}).numbers.front();
      workspace_.set_pipeline({static_cast<std::uint32_t>(number), workspace_.pipeline().stages});
    } catch (const Error& problem) {
      refresh();
      emit refused(QString("seed ") + problem.what());
    }
  });
  auto* row = new QHBoxLayout;
  row->setContentsMargins(8, 0, 8, 0);
  auto* label = new QLabel("seed");
  label->setMinimumWidth(label_width(*this));
  row->addWidget(label);
  row->addWidget(seed_, 1);
  return row;
}

QSize PipelinePanel::sizeHint() const {
  return {fontMetrics().horizontalAdvance('0') * 52, 600};
}

void PipelinePanel::refresh() {
  stages_->display(workspace_.pipeline().stages, inputs_);
  display_text(*seed_, QString::number(workspace_.pipeline().seed));
}

void PipelinePanel::show_notices(std::span<const Notice> notices, const QColor& colour) {
  for (int stage = 0; StageCard * card : stages_->cards()) {
    QStringList sentences;
    for (const Notice& notice : notices) {
      // On its own card, a sentence need not name the stage.
      if (notice.stage == stage) sentences << qt(notice.sentence).section("): ", 1);
    }
    card->set_notice(sentences.join('\n'), colour);
    ++stage;
  }
}

}  // namespace rfiscope::gui
