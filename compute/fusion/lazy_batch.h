// Kernel fusion: the pixels of a batch, with the operations that have not been applied to them yet.

#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "fusion/patch_grid.h"
#include "primitives/backend.h"
#include "primitives/channels.h"
#include "primitives/mask_counts.h"

namespace rfiscope {

/// Percentiles of each image, for the scales of a ChannelRecipe that need them.
struct ChannelLimits {
  Buffer<float> amplitude_lows;
  Buffer<float> amplitude_highs;
  Buffer<float> gradient_highs;
};

/// Stored images and a list of pending operations. Operations stay pending for as long as they come
/// in this order, which one kernel can do in one pass over memory:
///
///     blanking -> windows -> amplitude operations -> channels -> crops -> views or a warp
///         -> standardization
///
/// An operation that does not fit first resolves the pending ones. Copies share their buffers.
class LazyBatch {
 public:
  LazyBatch(Backend& backend, Batch images);

  Backend& backend() const { return *common_.backend; }
  /// The number and the layout of the images, as they will be once they are resolved.
  int count() const;
  Layout layout() const;
  /// Whether an amplitude operation or a standardization has changed the units of the values.
  bool rescaled() const { return common_.rescaled; }
  /// The bytes per image that have been written out so far. A dry run counts them too, for the
  /// memory plan. A stage adds what it allocates for itself.
  std::int64_t written_bytes() const { return common_.written_bytes; }
  void add_scratch_bytes(std::int64_t bytes) { common_.written_bytes += bytes; }

  // Reading the images.

  /// Applies all pending operations, and returns the images.
  const Batch& resolve();
  /// Resolves into the caller's memory. This batch must not be used afterwards. If `valid` is
  /// given, it gets 1 for each valid sample, and the masks keep only the labels.
  void resolve_into(const Batch& target, std::uint8_t* valid = nullptr);
  /// Lets a kernel read the images with the pending operations applied, until this batch changes.
  Source source();
  /// Counts each image's labelled, invalid and zero samples, if possible without resolving.
  std::vector<MaskCounts> count_masks(Zeros zeros = Zeros::none);
  /// Whether an earlier count has shown that no sample is invalid.
  bool is_known_valid() const { return common_.known_valid; }
  /// Returns a quantile of each image's amplitudes, in the back end's memory.
  Buffer<float> quantile(const Quantile& quantile);

  // Operations that can stay pending.

  /// Marks NaN and infinity as invalid when the images are first read. File readers do this
  /// themselves; arrays from Python need it.
  void check_for_non_finite() { common_.filter.checks = true; }
  /// Makes the labelled samples invalid.
  void blank_labelled();
  /// Returns whether labelled samples still need blanking, and leaves that to the caller's kernel.
  bool take_blanking();
  /// `levels`, if given, has the operand for each image.
  void map_amplitude(AmplitudeOp op, Buffer<float> levels = nullptr);
  /// Divides each image by a quantile of its amplitudes, which the kernel that makes the channels
  /// may find on its way.
  void divide_by_quantile(const Quantile& quantile);
  void make_channels(const ChannelRecipe& recipe, ChannelLimits limits = {});
  void standardize(const Standardization& standardization);
  /// Resamples each image through its own coordinate map. It stays pending only after channels, and
  /// only if it picks the nearest sample.
  void warp(WarpJob job, std::vector<Warp> warps, const Triple& extents);

  // Operations that are computed at once.

  /// Continues with `images`, which has one image for each of the present ones.
  void replace(Batch images);
  /// Continues with what a job makes of the images. The job's `source` and `target` are set here.
  /// The job must write all of the target's values and masks, and nothing of the source.
  template <class Job>
  void transform(const Layout& result_layout, Job job) {
    job.source = Planes(resolve());
    Batch target = backend().allocate_like(common_.stored, result_layout);
    job.target = Planes(target);
    backend().run(job);
    replace(std::move(target));
  }

 private:
  // The operations that change which images there are. The geometry must follow them, so only
  // PipelineBatch, which documents them, may call them.
  friend class PipelineBatch;
  void cut(const PatchGrid& grid);
  void orient(std::span<const int> views, bool mixes_shapes);
  void transpose_shape();
  void multiply(int copies);
  void keep(std::span<const int> images);
  LazyBatch slice(int first, int images) const;
  LazyBatch representative() const;

  struct PendingOp {
    AmplitudeOp op;
    Buffer<float> levels;
  };

  struct PendingChannels {
    ChannelRecipe recipe;
    ChannelLimits limits;
    Shape crop_shape;
    std::vector<int> views;       ///< Empty until some are asked for.
    std::optional<WarpJob> warp;  ///< With the layouts of its source and target, but no buffers.
  };

  /// The part that does not grow with the number of images, and is cheap to copy into a slice.
  struct Common {
    Backend* backend = nullptr;
    Batch stored;
    SampleFilter filter;
    Shape window_shape;
    bool windows_are_crops = false;  ///< Otherwise each window shows a whole stored image.
    Padding padding;
    std::vector<PendingOp> ops;
    /// The quantile that gives the first operation its levels, until some copy has found them.
    std::shared_ptr<std::optional<Quantile>> unknown_levels;
    std::optional<PendingChannels> channels;
    Standardization standardization;
    bool rescaled = false;
    bool known_valid = false;
    std::int64_t written_bytes = 0;
  };

  explicit LazyBatch(Common common) : common_(std::move(common)) {}

  /// Whether anything is pending that comes after the amplitude operations.
  bool is_past_amplitudes() const { return common_.channels || common_.standardization.active; }
  bool ops_keep_zero() const;
  int pending_views() const;
  bool windows_transpose() const;
  bool can_pad(Padding padding) const;
  /// Whether channels are pending, and nothing after them but crops and a standardization.
  bool ends_in_channels() const {
    return common_.channels && common_.channels->views.empty() && !common_.channels->warp;
  }
  bool lacks_levels() const {
    return common_.unknown_levels && common_.unknown_levels->has_value();
  }
  void find_levels();
  Source source_before_channels();
  Buffer<Warp> upload_warps(WarpJob& job);
  void resolve_channels(const Batch& target, std::uint8_t* valid);
  void list_windows();

  Common common_;
  std::vector<ImageWindow> windows_;  ///< Empty while the images are the stored ones.
  Buffer<ImageWindow> window_table_;  ///< `windows_` in the back end's memory, made when needed.
  std::vector<ImageWindow> crops_;    ///< Cut from the pending channels; empty for whole images.
  std::vector<Warp> warps_;           ///< One for each image, while a warp is pending.
};

}  // namespace rfiscope
