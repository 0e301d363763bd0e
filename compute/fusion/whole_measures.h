// The statistics of a whole waterfall, for stages that see only one tile of it at a time.

#pragma once

#include <any>
#include <deque>
#include <functional>

#include "core/pipeline.h"
#include "core/waterfall_info.h"

namespace rfiscope {

class PipelineBatch;

/// Returns whether it wants further tiles.
using TileVisitor = std::function<bool(PipelineBatch&)>;
/// Reads the waterfall, and hands the visitor each tile as it would enter the stage.
using TileInputs = std::function<void(const TileVisitor&)>;

class WholeMeasures {
 public:
  using Measure = std::function<std::any(const TileInputs&)>;

  explicit WholeMeasures(WaterfallInfo whole) : info(std::move(whole)) {}

  /// Returns what `measure` gives for a stage. It runs once for each `name` and each list of stages
  /// up to that one. `pols` is the number of waterfalls in a tile's batch.
  std::shared_ptr<const std::any> get(const Pipeline& pipeline, int stage, const std::string& name,
                                      int pols, const Measure& measure);
  void forget() { entries_.clear(); }

  WaterfallInfo info;
  /// Whether the runner gives only some of the tiles, as for a preview. A statistic of single
  /// times or channels must then come from the tile itself.
  bool is_sample = false;
  /// Runs some stages on each tile. The engine sets it only while no other tile is being read.
  std::function<void(const Pipeline&, int pols, const TileVisitor&)> runner;

 private:
  struct Entry {
    Pipeline stages;
    std::string name;
    int pols;
    std::shared_ptr<const std::any> result;
  };

  std::deque<Entry> entries_;
};

}  // namespace rfiscope
