#include "gui/state/waterfall_loader.h"

#include <algorithm>

namespace rfiscope::gui {

WaterfallLoader::WaterfallLoader(PreviewBudget budget) : budget_(budget) {
  connect(&reader_, &Worker::failed, this, &WaterfallLoader::give_up);
  connect(&reader_, &Worker::progressed, this, [this](int percent) {
    if (waiting()) emit progressed(percent);
  });
}

auto WaterfallLoader::read(Observation& observation, std::shared_ptr<const Predictions> predictions,
                           WaterfallId id, bool with_siblings, PreviewBudget budget,
                           const Progress& progress, std::shared_ptr<FirstPassCache> first_passes)
    -> Loaded {
  const Shape shape = budget.shape_for(observation.groups()[id.group], with_siblings);
  auto waterfall = std::make_shared<Waterfall>(
      read_waterfall(observation, id, shape, with_siblings, progress, std::move(first_passes)));
  if (predictions) waterfall->predictions = predictions->of(waterfall->group, id.pol);
  waterfall->predictor = std::move(predictions);
  return waterfall;
}

void WaterfallLoader::start(std::shared_ptr<Observation> observation,
                            std::shared_ptr<const Predictions> predictions, WaterfallId id,
                            Loaded waterfall) {
  reader_.cancel();
  reading_.reset();
  observation_ = std::move(observation);
  predictions_ = std::move(predictions);
  chosen_ = id;
  shown_ = {id, waterfall};
  cache_ = {{id, std::move(waterfall)}};
  advance();
}

void WaterfallLoader::choose(WaterfallId id) {
  chosen_ = id;
  // Retries a failed prefetch, so that this time the error is reported.
  std::erase_if(cache_, [&](const auto& entry) { return entry.first == id && !entry.second; });
  advance();
}

void WaterfallLoader::cancel() {
  reader_.cancel();
  reading_.reset();
  chosen_ = shown_.first;
}

void WaterfallLoader::need_siblings(bool needed) {
  if (std::exchange(needs_siblings_, needed) != needed && observation_) choose(chosen_);
}

void WaterfallLoader::set_budget(PreviewBudget budget) {
  budget_ = budget;
  if (observation_) choose(chosen_);
}

Shape WaterfallLoader::largest_shape(WaterfallId id, const Waterfall& waterfall) const {
  return budget_.shape_for(observation_->groups()[id.group], waterfall.batch.samples.count > 1);
}

bool WaterfallLoader::can_show(WaterfallId id, const Waterfall& waterfall) const {
  return (!needs_siblings_ || waterfall.has_siblings()) &&
         waterfall.layout().shape.samples() <= largest_shape(id, waterfall).samples();
}

bool WaterfallLoader::suits(WaterfallId id, const Waterfall& waterfall) const {
  return can_show(id, waterfall) && waterfall.layout().shape == largest_shape(id, waterfall);
}

std::vector<WaterfallId> WaterfallLoader::wanted() const {
  const std::vector<WaterfallGroup>& groups = observation_->groups();
  std::vector<WaterfallId> ids{chosen_};
  for (const int group : {chosen_.group + 1, chosen_.group - 1}) {
    if (group >= 0 && group < std::ssize(groups) && chosen_.pol < std::ssize(groups[group].pols)) {
      ids.push_back({group, chosen_.pol});
    }
  }
  return ids;
}

void WaterfallLoader::advance() {
  const std::vector<WaterfallId> ids = wanted();
  std::erase_if(cache_, [&](const auto& entry) {
    return std::ranges::count(ids, entry.first) == 0 ||
           (entry.second && !suits(entry.first, *entry.second));
  });
  if (waiting() && cache_.contains(chosen_) && cache_[chosen_]) {
    shown_ = {chosen_, cache_[chosen_]};
    emit arrived(cache_[chosen_]);
  }

  const auto next = std::ranges::find_if(ids, [&](WaterfallId id) { return !cache_.contains(id); });
  if (next == ids.end() || reading_ == *next) return;
  reading_ = *next;
  reader_.submit([this, id = *next, observation = observation_, predictions = predictions_,
                  siblings = needs_siblings_, first_passes = shown_.second->first_passes,
                  budget = budget_](const Progress& progress) -> Worker::Continuation {
    return [=, this,
            waterfall =
                read(*observation, predictions, id, siblings, budget, progress, first_passes)] {
      if (observation != observation_) return;
      if (reading_ == id) reading_.reset();
      cache_[id] = waterfall;
      advance();
    };
  });
}

void WaterfallLoader::give_up(const QString& sentence) {
  const WaterfallId id = std::exchange(reading_, std::nullopt).value_or(chosen_);
  cache_.try_emplace(id);
  if (id == chosen_ && waiting()) {
    chosen_ = shown_.first;
    emit failed(sentence);
  }
  advance();
}

}  // namespace rfiscope::gui
