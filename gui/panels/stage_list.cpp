#include "gui/panels/stage_list.h"

#include <QMenu>
#include <QToolButton>

#include "gui/panels/stage_card.h"
#include "gui/panels/stage_picker.h"
#include "gui/panels/stage_words.h"
#include "gui/text.h"
#include "stages/roles.h"

namespace rfiscope::gui {
namespace {

bool alike(const Stage& a, const Stage& b) {
  return a.is(b.type->name) && a.name == b.name;
}

}  // namespace

StageList::StageList(std::span<const StageType* const> kinds, QString path)
    : path_(std::move(path)) {
  column_->setContentsMargins({});
  column_->setSpacing(path_.isEmpty() ? 3 : 2);
  QToolButton* button =
      make_flat_button(path_ + "add", "add", path_.isEmpty() ? "Add a stage" : "Add a step", {});
  connect(button, &QToolButton::clicked, this, [=, this] {
    connect(new StagePicker(kinds, *button), &StagePicker::picked, this, &StageList::insert);
  });
  column_->addWidget(button);
}

void StageList::edit(const std::function<void(std::vector<Stage>&)>& change) {
  std::vector<Stage> changed = stages_;
  change(changed);
  emit edited(changed);
}

void StageList::insert(const StageType& kind) {
  const int place = path_.isEmpty() ? usual_place(stages_, kind) : static_cast<int>(stages_.size());
  edit([&](std::vector<Stage>& stages) {
    stages.insert(stages.begin() + place, fresh_stage(kind, stages));
  });
  cards_.at(place)->set_unfolded(true);
}

int StageList::index_of(const StageCard* card) const {
  return static_cast<int>(std::ranges::find(cards_, card) - cards_.begin());
}

StageCard* StageList::make_card(const Stage& stage) {
  auto* card = new StageCard(stage, path_ + qt(stage.name));
  QMenu& menu = card->menu();
  const auto add = [&](const char* text, void (*change)(std::vector<Stage>&, int)) {
    return menu.addAction(text, this, [=, this] {
      edit([&](std::vector<Stage>& stages) { change(stages, index_of(card)); });
    });
  };
  QAction* up = add("Move up", [](auto& stages, int i) { std::swap(stages[i], stages[i - 1]); });
  QAction* down =
      add("Move down", [](auto& stages, int i) { std::swap(stages[i], stages[i + 1]); });
  add("Reset", [](auto& stages, int i) { stages[i].values = Stage(*stages[i].type).values; });
  add("Remove", [](auto& stages, int i) { stages.erase(stages.begin() + i); });
  connect(&menu, &QMenu::aboutToShow, this, [=, this] {
    up->setEnabled(card != cards_.front());
    down->setEnabled(card != cards_.back());
  });
  connect(card, &StageCard::refused, this, &StageList::refused);
  connect(card, &StageCard::picked, this, [=, this](bool shown) {
    emit picked(shown ? std::optional(index_of(card)) : std::nullopt);
  });
  connect(card, &StageCard::edited, this, [=, this](const Stage& changed) {
    edit([&](std::vector<Stage>& stages) { stages[index_of(card)] = changed; });
  });
  return card;
}

/// Reuses the existing cards where possible, since making them all takes a noticeable time.
void StageList::rearrange() {
  std::vector<StageCard*> spare = std::exchange(cards_, {});
  for (StageCard* card : spare) column_->removeWidget(card);
  qDeleteAll(std::exchange(headings_, {}));
  const auto append = [this](QWidget* widget) {
    column_->insertWidget(column_->count() - 1, widget);
  };
  for (std::vector<Topic> topics; const Stage& stage : stages_) {
    const Topic topic = topic_of(*stage.type);
    if (path_.isEmpty() && (topics.empty() || topics.back() != topic)) {
      const bool again = std::ranges::count(topics, topic) > 0;
      append(headings_.emplace_back(make_heading(again ? "Then" : title_of(topic))));
      topics.push_back(topic);
    }
    const auto kept = std::ranges::find_if(
        spare, [&](const StageCard* card) { return alike(card->stage(), stage); });
    cards_.push_back(kept != spare.end() ? *kept : make_card(stage));
    std::erase(spare, cards_.back());
    append(cards_.back());
  }
  for (StageCard* card : spare) {
    // Deleted later, since this call may come from one of the card's own controls.
    card->disconnect(this);
    card->menu().close();
    card->hide();
    card->deleteLater();
  }
}

void StageList::display(const std::vector<Stage>& stages, std::span<const StageInput> inputs) {
  const bool same_cards = std::ranges::equal(stages, stages_, alike);
  stages_ = stages;
  if (!same_cards) rearrange();
  for (std::size_t i = 0; i < cards_.size(); ++i) {
    cards_[i]->display(stages_[i],
                       inputs.empty() ? StageInput{} : inputs[std::min(i, inputs.size() - 1)]);
  }
}

}  // namespace rfiscope::gui
