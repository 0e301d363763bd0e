#include "gui/state/waterfall_source.h"

#include <algorithm>

#include "preview/budget.h"

namespace rfiscope::gui {

WaterfallSource::WaterfallSource(const Backend& backend, Memory memory)
    : backend_(backend), memory_(memory) {
  connect(&reader_, &Worker::failed, this, &WaterfallSource::give_up);
  connect(&reader_, &Worker::progressed, this, [this](int percent) {
    if (waiting()) emit progressed(percent);
  });
}

auto WaterfallSource::read(Observation& observation, const Predictions* predictions, WaterfallId id,
                           bool with_siblings, const Progress& progress) const -> Loaded {
  const Shape shape =
      previewable_shape(observation.groups()[id.group], backend_, memory_, with_siblings);
  auto waterfall =
      std::make_shared<Waterfall>(read_waterfall(observation, id, shape, with_siblings, progress));
  if (predictions != nullptr) waterfall->predictions = predictions->of(waterfall->group, id.pol);
  return waterfall;
}

void WaterfallSource::start(std::shared_ptr<Observation> observation,
                            std::shared_ptr<const Predictions> predictions, WaterfallId id,
                            Loaded waterfall) {
  reader_.cancel();
  reading_.reset();
  observation_ = std::move(observation);
  predictions_ = std::move(predictions);
  chosen_ = shown_ = id;
  shown_has_siblings_ = waterfall->has_siblings();
  at_hand_ = {{id, std::move(waterfall)}};
  advance();
}

void WaterfallSource::choose(WaterfallId id) {
  chosen_ = id;
  // A second try, which this time says what is wrong.
  std::erase_if(at_hand_, [&](const auto& entry) { return entry.first == id && !entry.second; });
  advance();
}

void WaterfallSource::cancel() {
  reader_.cancel();
  reading_.reset();
  chosen_ = shown_;
}

void WaterfallSource::need_siblings(bool needed) {
  if (std::exchange(needs_siblings_, needed) != needed && observation_) choose(chosen_);
}

std::vector<WaterfallId> WaterfallSource::wanted() const {
  const std::vector<Group>& groups = observation_->groups();
  std::vector<WaterfallId> ids{chosen_};
  for (const int group : {chosen_.group + 1, chosen_.group - 1}) {
    if (group >= 0 && group < std::ssize(groups) && chosen_.pol < std::ssize(groups[group].pols)) {
      ids.push_back({group, chosen_.pol});
    }
  }
  return ids;
}

void WaterfallSource::advance() {
  const std::vector<WaterfallId> ids = wanted();
  std::erase_if(at_hand_, [&](const auto& entry) {
    return std::ranges::count(ids, entry.first) == 0 ||
           (needs_siblings_ && entry.second && !entry.second->has_siblings());
  });
  if (waiting() && at_hand_.contains(chosen_) && at_hand_[chosen_]) {
    shown_ = chosen_;
    shown_has_siblings_ = at_hand_[chosen_]->has_siblings();
    emit arrived(at_hand_[chosen_]);
  }

  const auto next =
      std::ranges::find_if(ids, [&](WaterfallId id) { return !at_hand_.contains(id); });
  if (next == ids.end() || reading_ == *next) return;
  reading_ = *next;
  reader_.submit([this, id = *next, observation = observation_, predictions = predictions_,
                  siblings = needs_siblings_](const Progress& progress) -> Worker::Sequel {
    return [=, this, waterfall = read(*observation, predictions.get(), id, siblings, progress)] {
      if (observation != observation_) return;
      if (reading_ == id) reading_.reset();
      at_hand_[id] = waterfall;
      advance();
    };
  });
}

void WaterfallSource::give_up(const QString& sentence) {
  const WaterfallId id = std::exchange(reading_, std::nullopt).value_or(chosen_);
  at_hand_.try_emplace(id);
  if (id == chosen_ && waiting()) {
    chosen_ = shown_;
    emit failed(sentence);
  }
  advance();
}

}  // namespace rfiscope::gui
