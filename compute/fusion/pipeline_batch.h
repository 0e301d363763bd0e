// What a stage works on: a batch of images on its way through a pipeline.

#pragma once

#include <functional>
#include <string>

#include "core/label_info.h"
#include "core/random.h"
#include "fusion/fit_cache.h"
#include "fusion/image_geometry.h"
#include "fusion/lazy_batch.h"
#include "fusion/whole_measures.h"

namespace rfiscope {

/// A stage changes values through `pixels`, and tells later stages through `state`. The methods
/// here are for what must change several of the parts in step. Copies share their buffers.
class PipelineBatch {
 public:
  /// `largest` bounds the shapes of all the observation's waterfalls. `identities` has one entry
  /// for each waterfall; without it, a waterfall's place in the batch keys its random draws.
  PipelineBatch(Backend& backend, const Batch& waterfalls, Shape largest,
                const WaterfallInfo& info = {}, std::vector<WaterfallIdentity> identities = {});

  /// Makes one waterfall without data, on which stages report their shapes, errors and warnings.
  static PipelineBatch dry_run(const Layout& layout, Shape largest, const WaterfallInfo& info = {});

  LazyBatch pixels;
  ImageGeometry geometry;
  PipelineState state;
  /// One entry per sample. Null unless scores or edits need it, and after any sample has moved.
  Buffer<LabelInfo> label_info;
  /// The files' weights, as (image, time, channel). Null if there are none, or once they are
  /// untrue.
  Buffer<float> weights;
  /// Copies share it, so running a flagger again with other limits needs no new fit.
  std::shared_ptr<FitCache> fits = std::make_shared<FitCache>();
  /// The running stage's warnings to the user. The engine collects them when the stage ends.
  std::vector<std::string> warnings;
  /// The running stage's generator, which the engine sets. Stages use `draws_for`.
  Random draws{0};
  /// The running pipeline and the index of the running stage, which the engine sets.
  std::pair<const Pipeline*, int> running;
  /// In a dry run, how many images each of these stands for.
  double multiplicity = 1;

  Backend& backend() const { return pixels.backend(); }
  /// A dry run skips all jobs and has null buffers, so a stage must not rely on their results.
  bool is_dry_run() const;
  int count() const { return pixels.count(); }
  Layout layout() const { return pixels.layout(); }
  Shape shape() const { return layout().shape; }
  /// The integer type that the values still have, if the file stores them as integers.
  IntegerFormat integers() const {
    return pixels.rescaled() ? IntegerFormat{} : state.info.integers;
  }
  /// Whether an image is real, or is an autocorrelation that is merely stored as complex.
  bool holds_powers(int image) const;
  /// Returns null if the image is not from a file, or if any sample has moved.
  const WaterfallAxes* axes_of(int image) const;
  /// A generator that depends only on where an image came from, and not on its place in the batch.
  Random draws_for(int image,
                   std::uint64_t WaterfallIdentity::* key = &WaterfallIdentity::own_key) const;

  /// Gives the later stages other draws, as for another epoch of training. The key 0 changes none.
  void redraw(std::uint64_t key);

  // Working on a tile.

  /// Returns where the images lie in their waterfalls. Images that are no tile cover them.
  Tile place() const { return geometry.tile.value_or(Tile::covering(shape())); }
  /// Whether a statistic of a whole image must come from `measured`.
  bool needs_measures() const { return geometry.tile && geometry.tile->measures && !is_dry_run(); }
  /// Returns what `measure` finds in all the waterfall's tiles. `name` tells a stage's measures
  /// apart.
  template <class Measure, class Result = std::invoke_result_t<Measure, const TileInputs&>>
  std::shared_ptr<const Result> measured(const std::string& name, const Measure& measure) const {
    const auto result = geometry.tile->measures->get(*running.first, running.second, name,
                                                     state.info.pols, measure);
    return {result, std::any_cast<Result>(result.get())};
  }
  /// Makes a tile's margins invalid, so that statistics count each sample of a waterfall once.
  void drop_margins();

  // Like LazyBatch's methods, but also record in `state` what the image channels mean.
  void make_channels(const ChannelRecipe& recipe, ChannelLimits limits = {});
  void standardize(const Standardization& standardization);

  // Changing which images there are.

  void cut(PatchGrid grid);
  /// Replaces each image by these views of it. That may leave images of two shapes, so it must be
  /// the last thing that a stage does.
  void orient(std::span<const int> views);
  void multiply(int copies);
  /// Drops all but these images, which must be in ascending order.
  void keep(std::span<const int> images);
  /// Replaces the batch's one cube by one of its slices.
  void take_slice(int slice);
  /// Records that the images may no longer be the waterfalls, sample for sample.
  void mark_moved();
  /// Updates the geometry after a job has resampled images that had the layout `before`. A stage
  /// that shrinks tiles must give its `factor`.
  void update_geometry(const Layout& before, Shape largest, const AxisMove& move,
                       Shape factor = {1, 1});

  // Keeping batches small.

  /// Defers the end of a stage, which needs `bytes` per image and so may not fit for all images at
  /// once. Each part that `split` returns does the work in `run_deferred`.
  void defer_until_split(std::int64_t bytes, std::function<void(PipelineBatch&)> work);
  /// Runs the deferred work. Call it on each part that `split` returns, before anything else.
  void run_deferred();
  /// Divides the batch into consecutive runs, each of one shape and small enough for the back end.
  /// Each run has a multiple of `together` images.
  std::vector<PipelineBatch> split(int together = 1) &&;
  /// Returns some consecutive images. Pending image channels must keep an image's views together.
  PipelineBatch slice(int first, int images) const;
  /// Returns one image that stands for all of this batch's in the later stages of a dry run.
  PipelineBatch representative() const;

 private:
  PipelineBatch(const PipelineBatch& whole, LazyBatch some_pixels, ImageTraces their_traces);
  void transpose_shapes();

  std::shared_ptr<const std::vector<WaterfallIdentity>> identities_;
  std::vector<int> mixed_views_;  ///< Views of two shapes, which `split` has yet to separate.
  std::function<void(PipelineBatch&)> deferred_;
  std::int64_t deferred_bytes_ = 0;
};

}  // namespace rfiscope
