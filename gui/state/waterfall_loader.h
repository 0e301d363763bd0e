// Reads the chosen waterfall on its own thread, and then prefetches the neighbouring baselines.

#pragma once

#include <map>

#include "dataset/predictions.h"
#include "gui/state/worker.h"
#include "preview/budget.h"
#include "preview/waterfall.h"

namespace rfiscope::gui {

/// A waterfall's "siblings" are the other polarisations of its baseline.
class WaterfallLoader : public QObject {
  Q_OBJECT

 public:
  using Loaded = std::shared_ptr<const Waterfall>;

  explicit WaterfallLoader(PreviewBudget budget);

  /// Reads as much as fits the budget. Any thread may call it if no other is reading `observation`.
  static Loaded read(Observation& observation, std::shared_ptr<const Predictions> predictions,
                     WaterfallId id, bool with_siblings, PreviewBudget budget,
                     const Progress& progress,
                     std::shared_ptr<FirstPassCache> first_passes = nullptr);

  /// Switches to an observation whose first waterfall has already been read.
  void start(std::shared_ptr<Observation> observation,
             std::shared_ptr<const Predictions> predictions, WaterfallId id, Loaded waterfall);
  /// Emits `arrived` at once if the waterfall is cached.
  void choose(WaterfallId id);
  /// Reads the shown waterfall again if it lacks siblings that are now needed.
  void need_siblings(bool needed);
  /// Reads the shown waterfall again if the new budget allows more of it, or less.
  void set_budget(PreviewBudget budget);
  PreviewBudget budget() const { return budget_; }

  /// Returns the waterfall last asked for or, if reading that failed, the one still shown.
  WaterfallId chosen() const { return chosen_; }
  /// Whether the shown waterfall is within the budget, and has the siblings that are needed.
  bool usable() const { return !shown_.second || can_show(shown_.first, *shown_.second); }
  /// Whether another waterfall, or more of the shown one, is still to come.
  bool waiting() const {
    return chosen_ != shown_.first || (shown_.second && !suits(shown_.first, *shown_.second));
  }
  bool busy() const { return reader_.busy(); }
  /// Goes back to the waterfall that is shown.
  void cancel();

 signals:
  void arrived(const Loaded& waterfall);
  void progressed(int percent);
  void failed(const QString& sentence);

 private:
  Shape largest_shape(WaterfallId id, const Waterfall& waterfall) const;
  bool can_show(WaterfallId id, const Waterfall& waterfall) const;
  /// Whether it can be shown, and the budget allows no more of it.
  bool suits(WaterfallId id, const Waterfall& waterfall) const;
  std::vector<WaterfallId> wanted() const;
  void advance();
  void give_up(const QString& sentence);

  PreviewBudget budget_;
  std::shared_ptr<Observation> observation_;
  std::shared_ptr<const Predictions> predictions_;
  WaterfallId chosen_;
  std::pair<WaterfallId, Loaded> shown_;
  bool needs_siblings_ = false;
  std::optional<WaterfallId> reading_;
  std::map<WaterfallId, Loaded> cache_;  ///< Null for a neighbour that could not be read.
  Worker reader_;
};

}  // namespace rfiscope::gui
