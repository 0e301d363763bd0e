// The one waterfall that the window or `render` shows.

#pragma once

#include "dataset/predictions.h"
#include "engine/first_pass.h"

namespace rfiscope {

/// A waterfall in host memory, as the stream gave it. The edits are painted on a copy each time
/// that it enters a pipeline, so that painting never reads the files again.
struct Waterfall {
  /// The waterfall alone, or all of its baseline's polarisations if they were asked for.
  WaterfallBatch batch;
  WaterfallGroup group;  ///< Includes all the selected polarisations.
  int pol = 0;           ///< An index into the group's polarisations, or a cube's slice to show.
  int group_index = 0;
  std::string file;
  std::string group_title;                       ///< See Observation::title_of.
  std::shared_ptr<const WaterfallGroup> whole;   ///< Larger than `group` if only a part was read.
  std::shared_ptr<FirstPassCache> first_passes;  ///< Shared by the observation's waterfalls.
  std::shared_ptr<const Predictions> predictor;  ///< Null unless predictions are open.
  PredictedWaterfall predictions;                ///< Those for `group`.

  /// Returns a name such as "24-25 XX".
  std::string name() const;
  /// Returns the name for a heading, such as "24-25 (HH24–HH25) XX", in any polarisation.
  std::string title(int in_pol) const;
  const Layout& layout() const { return batch.samples.layout; }
  bool is_whole() const { return layout().shape == whole->layout().shape; }
  bool has_siblings() const { return batch.samples.count == group.images(); }
  Batch samples() const { return batch.samples.slice(batch.samples.count > 1 ? pol : 0, 1); }

  /// Reads a tile of the whole waterfall, with the same polarisations.
  Waterfall tile(Observation& observation, const Tile& place) const;
  /// The same for any part of `whole`, which stages will take for a waterfall by itself.
  Waterfall part(Observation& observation, const WaterfallGroup& part) const;

  /// The batch that enters a pipeline: this waterfall, or `with_siblings` all the polarisations.
  PipelineBatch start(Backend& backend, const Edits& edits, bool with_siblings) const;
  /// Hands `visitor` the images that an export makes of this waterfall.
  void run(Backend& backend, const Edits& edits, const Pipeline& pipeline,
           const BatchVisitor& visitor, const Progress& progress = ignore_progress) const;
};

inline const Edits& or_none(const std::shared_ptr<const Edits>& edits) {
  static const Edits none;
  return edits ? *edits : none;
}

/// A second handle on a waterfall's files, for reading more of them on another thread.
class OwnObservation {
 public:
  /// Opens the files, unless they are the ones that it has open.
  Observation& of(const Waterfall& waterfall, const Progress& progress = ignore_progress);

 private:
  std::unique_ptr<Observation> observation_;
  std::shared_ptr<FirstPassCache> opened_for_;  ///< Each opened observation has one such cache.
};

/// Reads the first channels and times, as many as `shape` says. Waterfalls of one observation
/// should share `first_passes`; without one, it makes its own.
Waterfall read_waterfall(Observation& observation, WaterfallId id, Shape shape, bool with_siblings,
                         const Progress& progress = ignore_progress,
                         std::shared_ptr<FirstPassCache> first_passes = nullptr);

}  // namespace rfiscope
