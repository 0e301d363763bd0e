#include "gui/panel/stage_list.h"

#include <QMenu>
#include <QToolButton>

#include "gui/panel/stage_card.h"
#include "gui/text.h"
#include "stages/stages.h"

namespace rfiscope::gui {

StageList::StageList(std::span<const Declaration* const> kinds, QString path)
    : kinds_(kinds), path_(std::move(path)) {
  column_->setContentsMargins({});
  column_->setSpacing(path_.isEmpty() ? 6 : 2);
  auto* button = new QToolButton;
  button->setObjectName(path_ + "add");
  button->setText(path_.isEmpty() ? "Add a stage  " : "Add a step  ");
  button->setAutoRaise(true);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(new QMenu(button));
  button->menu()->setToolTipsVisible(true);
  for (const Declaration* kind : kinds) {
    button->menu()
        ->addAction(qt(kind->name), this, [=, this] { insert(*kind); })
        ->setToolTip(qt(kind->help));
  }
  column_->addWidget(button);
}

void StageList::edit(const std::function<void(std::vector<Stage>&)>& change) {
  std::vector<Stage> changed = stages_;
  change(changed);
  emit edited(changed);
}

void StageList::insert(const Declaration& kind) {
  edit([&](std::vector<Stage>& stages) {
    stages.insert(path_.isEmpty() ? stages.begin() + usual_place(stages, kind) : stages.end(),
                  fresh_stage(kind, stages));
  });
}

void StageList::add_actions(StageCard& card, int index) {
  QMenu& menu = card.menu();
  const auto add = [&](const char* text, const std::function<void(std::vector<Stage>&)>& change) {
    return menu.addAction(text, this, [=, this] { edit(change); });
  };
  add("Move up", [=](auto& stages) {
    std::swap(stages[index], stages[index - 1]);
  })->setEnabled(index > 0);
  add("Move down", [=](auto& stages) {
    std::swap(stages[index], stages[index + 1]);
  })->setEnabled(index + 1 < std::ssize(stages_));
  add("Reset",
      [=](auto& stages) { stages[index].values = Stage(*stages[index].declaration).values; });
  add("Remove", [=](auto& stages) { stages.erase(stages.begin() + index); });
}

void StageList::rebuild() {
  for (StageCard* card : std::exchange(cards_, {})) {
    // One of its own controls may be what asked for this.
    card->disconnect(this);
    card->hide();
    column_->removeWidget(card);
    card->deleteLater();
  }
  for (int index = 0; index < std::ssize(stages_); ++index) {
    auto* card = new StageCard(stages_[index], path_ + qt(stages_[index].name));
    column_->insertWidget(index, card);
    cards_.push_back(card);
    add_actions(*card, index);
    connect(card, &StageCard::refused, this, &StageList::refused);
    connect(card, &StageCard::picked, this,
            [=, this](bool shown) { emit picked(shown ? std::optional(index) : std::nullopt); });
    connect(card, &StageCard::edited, this, [=, this](const Stage& stage) {
      edit([&](std::vector<Stage>& stages) { stages[index] = stage; });
    });
  }
}

void StageList::display(const std::vector<Stage>& stages, std::span<const StageInput> inputs) {
  const bool same_cards = std::ranges::equal(stages, stages_, [](const Stage& a, const Stage& b) {
    return a.declaration == b.declaration && a.name == b.name;
  });
  stages_ = stages;
  if (!same_cards) rebuild();
  for (std::size_t i = 0; i < cards_.size(); ++i) {
    cards_[i]->display(stages_[i],
                       inputs.empty() ? StageInput{} : inputs[std::min(i, inputs.size() - 1)]);
  }
}

}  // namespace rfiscope::gui
