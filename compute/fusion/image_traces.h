// Where each image of a batch came from: its waterfall, position, view and copy number.

#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/axis_map.h"
#include "core/geometry.h"
#include "fusion/patch_grid.h"

namespace rfiscope {

/// What an image's samples stand for along an axis of the waterfall, counted in its samples.
struct AxisFootprint {
  /// From where a sample lies to the middle of those whose labels it took.
  double offset = 0;
  /// The image's part of the waterfall. Beyond it lie other patches, which its padding must not
  /// hide.
  Range bounds{-INFINITY, INFINITY};
};

/// Corrects `origin.corner` along an axis that a view reversed before resampling. Resampling cuts
/// the view into blocks from its start, so samples that are left over, or a short last block, lie
/// at the waterfall's lowest indices. Both fields count the waterfall's samples.
struct LowEnd {
  double beyond_corner = 0;  ///< From `origin.corner` to the lowest sample that was kept.
  double shortfall = 0;      ///< How much shorter the lowest block is than the others.

  /// Records that the image loses its lowest block, to a crop or to resampling. `further` is how
  /// many samples it loses that `origin.corner` does not account for.
  void leave_block(double further = 0) { beyond_corner += further - std::exchange(shortfall, 0); }
};

struct ImageTrace {
  ImageWindow origin;  ///< `origin.image` indexes the waterfalls that the batch began with.
  Point placed;        ///< The corner on the canvas. It differs from `origin` only after resizing.
  int copy = 0;
  int patch_row = 0;   ///< Which row of a tile's patches it comes from.
  AxisMaps axis_maps;  ///< The maps before the view is applied.
  std::array<AxisFootprint, 3> footprints;
  /// Not added into `origin`, because `origin` seeds the random draws, which must not change.
  std::array<LowEnd, 3> low_ends;
  /// For each axis, whether a stage has shifted this patch's samples within the patch. Patches that
  /// lie side by side then no longer continue each other, and cannot share an axis in MHz or UTC.
  std::array<bool, 3> shifted_alone{};

  /// Maps each sample to the middle of the waterfall's samples that it stands for.
  AxisMap footprint_map(int axis) const {
    return {axis_maps[axis].first + footprints[axis].offset, axis_maps[axis].step};
  }
};

using TraceVisitor = std::function<void(const ImageTrace&)>;

/// Computes each trace on demand where it can, since listing them all would keep the GPU waiting.
class ImageTraces {
 public:
  /// Turns a copy of a parent's trace into that of its child `index`.
  using MakeChild = std::function<void(ImageTrace& trace, int index)>;

  explicit ImageTraces(int waterfalls = 0) : size_(waterfalls) {}
  explicit ImageTraces(std::vector<ImageTrace> listed)
      : size_(static_cast<int>(listed.size())), listed_(std::move(listed)) {}

  int size() const { return size_; }

  ImageTrace operator[](int image) const {
    if (!parents_) return listed_.empty() ? ImageTrace{.origin = {.image = image}} : listed_[image];
    ImageTrace trace = (*parents_)[image / children_];
    make_child_(trace, image % children_);
    return trace;
  }

  /// Visits the traces in order. It is faster than indexing, since it computes each parent once.
  void for_each(const TraceVisitor& visit) const {
    if (!parents_) {
      for (int image = 0; image < size_; ++image) visit((*this)[image]);
      return;
    }
    parents_->for_each([&](const ImageTrace& parent) {
      for (int index = 0; index < children_; ++index) {
        ImageTrace trace = parent;
        make_child_(trace, index);
        visit(trace);
      }
    });
  }

  std::vector<ImageTrace> list(int first, int images) const {
    std::vector<ImageTrace> traces;
    traces.reserve(images);
    for (int image = first; image < first + images; ++image) traces.push_back((*this)[image]);
    return traces;
  }

  std::span<ImageTrace> editable() {
    if (listed_.empty()) *this = ImageTraces(list(0, size_));
    return listed_;
  }

  /// Replaces each image by `children` images. `make_child` is kept, so it must own what it uses.
  void multiply(std::size_t children, MakeChild make_child) {
    require_few_images(size_, children);
    parents_ = std::make_shared<const ImageTraces>(std::exchange(*this, ImageTraces()));
    children_ = static_cast<int>(children);
    size_ = parents_->size_ * children_;
    make_child_ = std::move(make_child);
  }

  /// Replaces each image by these views of it.
  void turn(std::span<const int> views) {
    multiply(views.size(),
             [kept = std::vector(views.begin(), views.end())](ImageTrace& trace, int index) {
               trace.origin = trace.origin.turned(kept[index]);
             });
  }

 private:
  // With neither a list nor parents, the images are the waterfalls themselves.
  int size_;
  std::vector<ImageTrace> listed_;
  std::shared_ptr<const ImageTraces> parents_;
  int children_ = 0;  ///< Of each parent.
  MakeChild make_child_;
};

}  // namespace rfiscope
