#pragma once

#include <map>

#include "engine/memory.h"
#include "gui/state/worker.h"
#include "io/dataset/predictions.h"
#include "preview/waterfall.h"

namespace rfiscope::gui {

/// Reads the chosen waterfall on a thread of its own, and then those of the baselines beside it.
class WaterfallSource : public QObject {
  Q_OBJECT

 public:
  using Loaded = std::shared_ptr<const Waterfall>;

  WaterfallSource(const Backend& backend, Memory memory);

  /// As much of it as fits. Any thread may call this, for an observation that no other is reading.
  Loaded read(Observation& observation, const Predictions* predictions, WaterfallId id,
              bool with_siblings, const Progress& progress) const;

  /// Goes on from a waterfall that has been read already.
  void start(std::shared_ptr<Observation> observation,
             std::shared_ptr<const Predictions> predictions, WaterfallId id, Loaded waterfall);
  /// `arrived` follows at once if it is at hand.
  void choose(WaterfallId id);
  /// If they are needed and the shown waterfall lacks them, it arrives again with them.
  void need_siblings(bool needed);

  /// What was asked for; after a failure, what is still shown.
  WaterfallId chosen() const { return chosen_; }
  bool waiting() const { return chosen_ != shown_ || (needs_siblings_ && !shown_has_siblings_); }
  bool busy() const { return reader_.busy(); }
  /// Goes back to the waterfall that is shown.
  void cancel();

 signals:
  void arrived(const Loaded& waterfall);
  void progressed(int percent);
  void failed(const QString& sentence);

 private:
  std::vector<WaterfallId> wanted() const;
  void advance();
  void give_up(const QString& sentence);

  const Backend& backend_;
  Memory memory_;
  std::shared_ptr<Observation> observation_;
  std::shared_ptr<const Predictions> predictions_;
  WaterfallId chosen_;
  WaterfallId shown_;
  bool needs_siblings_ = false;
  bool shown_has_siblings_ = false;
  std::optional<WaterfallId> reading_;
  std::map<WaterfallId, Loaded> at_hand_;  ///< Null for a neighbour that could not be read.
  Worker reader_;
};

}  // namespace rfiscope::gui
