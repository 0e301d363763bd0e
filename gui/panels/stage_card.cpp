#include "gui/panels/stage_card.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

#include "gui/panels/parameter_editor.h"
#include "gui/panels/stage_list.h"
#include "gui/panels/stage_words.h"
#include "gui/text.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {
namespace {

bool has_rare_keys(const Stage& stage) {
  return std::ranges::any_of(stage.type->parameters, [&](const Parameter& parameter) {
    return (parameter.rare && stage.uses(parameter)) ||
           std::ranges::any_of(stage[parameter.key].steps, has_rare_keys);
  });
}

}  // namespace

StageCard::StageCard(const Stage& stage, QString path)
    : stage_(stage),
      path_(std::move(path)),
      unfolded_(is_step()),
      notice_(make_paragraph(path_ + ".notice")) {
  notice_->setContentsMargins(2, 0, 0, 3);
  notice_->hide();
  column_->setContentsMargins(is_step() ? QMargins() : QMargins(7, 1, 5, 1));
  column_->setSpacing(2);
  column_->addLayout(make_header());
  // The notice comes last, so that showing it moves none of the controls.
  column_->addWidget(notice_);
}

QLayout* StageCard::make_header() {
  const StageType& kind = *stage_.type;
  const QString name =
      qt(stage_.name == kind.name ? kind.title : kind.title + " (" + stage_.name + ")")
          .replace('&', "&&");
  const QString help = "<p>" + qt(kind.name + ": " + kind.help).toHtmlEscaped() + "</p>";
  switch_->setObjectName(path_ + ".enabled");
  switch_->setAccessibleName(name);
  switch_->setText(is_step() ? name : "");
  switch_->setToolTip(is_step() ? help : "Switches it on or off");
  connect(switch_, &QCheckBox::clicked, this, [this](bool on) {
    Stage changed = stage_;
    changed.enabled = on;
    emit edited(changed);
  });

  fold_ = make_flat_button(path_ + ".fold", "next", name, help);
  fold_->setIconSize({12, 12});
  connect(fold_, &QToolButton::clicked, this, [this] { set_unfolded(!unfolded_); });
  tag_ = new ElidedLabel(path_ + ".tag", QPalette::PlaceholderText);
  tag_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  tag_->setContentsMargins(2, 0, 3, 0);
  output_ = make_flat_button(path_ + ".output", "eye", {}, "Shows its output and its time");
  output_->setCheckable(true);
  connect(output_, &QToolButton::clicked, this, [this](bool shown) {
    refresh();
    emit picked(shown);
  });
  more_ = make_flat_button(path_ + ".more", "more", {}, "Move, reset or remove");
  connect(more_, &QToolButton::clicked, this,
          [this] { menu_->popup(more_->mapToGlobal(more_->rect().bottomLeft())); });

  auto* header = new QHBoxLayout;
  header->setSpacing(0);
  header->addStrut(more_->sizeHint().height());
  for (QWidget* part : std::array<QWidget*, 5>{switch_, fold_, tag_, output_, more_})
    header->addWidget(part, part == tag_ ? 1 : 0);
  if (is_step()) fold_->hide();
  return header;
}

void StageCard::make_body() {
  body_ = new QWidget;
  auto* rows = new QVBoxLayout(body_);
  rows->setContentsMargins(is_step() ? QMargins(20, 0, 0, 2) : QMargins(2, 0, 3, 4));
  rows->setSpacing(4);
  std::vector<QWidget*> rare_editors;
  for (const Parameter& parameter : stage_.type->parameters) {
    QWidget* editor = make_editor(parameter);
    parameter.rare ? rare_editors.push_back(editor) : rows->addWidget(editor);
    refreshers_.emplace_back([=, this, &parameter] {
      const bool applies = !parameter.for_cubes || input_.layout.depth > 0 ||
                           stage_[parameter.key] != parameter.initial;
      editor->setVisible(stage_.uses(parameter) && applies &&
                         (shows_rare_keys_ || !parameter.rare));
    });
  }
  if (!is_step()) {
    QToolButton* rare =
        make_flat_button(path_ + ".rare", nullptr, {}, "The settings that are seldom needed");
    rare->setForegroundRole(QPalette::PlaceholderText);
    connect(rare, &QToolButton::clicked, this, [this] { show_rare_keys(!shows_rare_keys_); });
    refreshers_.emplace_back([=, this] {
      rare->setVisible(has_rare_keys(stage_));
      rare->setText(shows_rare_keys_ ? "Less" : "More…");
    });
    rows->addWidget(rare, 0, Qt::AlignRight);
  }
  for (QWidget* editor : rare_editors) rows->addWidget(editor);
  column_->insertWidget(1, body_);
}

QWidget* StageCard::make_editor(const Parameter& parameter) {
  if (parameter.type == Parameter::Type::steps) {
    auto* steps = new StageList(parameter.steps, path_ + ".");
    connect(steps, &StageList::refused, this, &StageCard::refused);
    connect(steps, &StageList::edited, this,
            [&, this](const std::vector<Stage>& changed) { edit(parameter, {.steps = changed}); });
    refreshers_.emplace_back([=, this, &parameter] {
      steps->display(stage_[parameter.key].steps, {&input_, 1});
      for (StageCard* card : steps->cards()) card->show_rare_keys(shows_rare_keys_);
    });
    return steps;
  }
  auto* editor = new ParameterEditor(parameter, path_ + "." + qt(parameter.key));
  connect(editor, &ParameterEditor::refused, this, &StageCard::refused);
  connect(editor, &ParameterEditor::edited, this,
          [&, this](const Value& value) { edit(parameter, value); });
  refreshers_.emplace_back(
      [=, this, &parameter] { editor->display(stage_[parameter.key], input_); });
  return editor;
}

void StageCard::edit(const Parameter& parameter, const Value& value) {
  Stage changed = stage_;
  changed[parameter.key] = value;
  emit edited(changed);
}

void StageCard::display(const Stage& stage, const StageInput& input) {
  if (stage == stage_ && input == input_) return;
  stage_ = stage;
  input_ = input;
  refresh();
}

void StageCard::set_unfolded(bool unfolded) {
  unfolded_ = unfolded;
  fold_->setIcon(icon_named(unfolded ? "down" : "next"));
  refresh();
}

void StageCard::show_rare_keys(bool shown) {
  if (std::exchange(shows_rare_keys_, shown) != shown) refresh();
}

void StageCard::set_tag(const QString& words) {
  if (std::exchange(tag_words_, words) != words) refresh();
}

void StageCard::refresh() {
  switch_->setChecked(stage_.enabled);
  const QString summary = unfolded_ ? "" : stage_.enabled ? summary_of(stage_) : "off";
  tag_->setText(tag_words_.isEmpty() ? summary : tag_words_);
  tag_->setToolTip(summary.isEmpty() ? "" : "<p>" + summary.toHtmlEscaped() + "</p>");
  output_->setVisible(!is_step() && (unfolded_ || output_->isChecked()));
  more_->setVisible(unfolded_);
  const bool shows_keys = unfolded_ && stage_.enabled && !stage_.type->parameters.empty();
  if (shows_keys && body_ == nullptr) make_body();
  if (body_ == nullptr) return;
  for (const auto& refresher : refreshers_) refresher();
  body_->setVisible(shows_keys);
}

void StageCard::set_notice(const QString& sentence, const QColor& colour) {
  QPalette coloured;
  coloured.setColor(QPalette::WindowText, colour);
  notice_->setPalette(coloured);
  notice_->setText(sentence);
  notice_->setVisible(!sentence.isEmpty());
}

void StageCard::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::RightButton) {
    menu_->popup(event->globalPosition().toPoint());
  } else if (!is_step() && tag_->geometry().contains(event->pos())) {
    set_unfolded(!unfolded_);
  }
}

void StageCard::paintEvent(QPaintEvent* /*event*/) {
  if (is_step()) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(palette().alternateBase());
  painter.drawRoundedRect(rect(), 5, 5);
}

}  // namespace rfiscope::gui
