// Where each image of a batch came from: its waterfall, position, view and copy number.

#pragma once

#include <span>
#include <vector>

#include "core/axis_map.h"
#include "core/geometry.h"

namespace rfiscope {

struct ImageTrace {
  ImageWindow origin;  ///< `origin.image` indexes the waterfalls that the batch began with.
  Point placed;        ///< The corner on the canvas. It differs from `origin` only after resizing.
  int copy = 0;
  int patch_row = 0;   ///< Which row of a tile's patches it comes from.
  AxisMaps axis_maps;  ///< The maps before the view is applied.
  /// For each axis, whether a stage has shifted this patch's samples within the patch. Patches that
  /// lie side by side then no longer continue each other, and cannot share an axis in MHz or UTC.
  std::array<bool, 3> shifted_alone{};
};

/// Computes the traces of whole waterfalls and views on demand; listing them would stall the GPU.
class ImageTraces {
 public:
  explicit ImageTraces(int waterfalls = 0) : parents_(waterfalls) {}
  explicit ImageTraces(std::vector<ImageTrace> listed)
      : parents_(static_cast<int>(listed.size())), listed_(std::move(listed)) {}

  int size() const { return parents_ * static_cast<int>(views_.size()); }

  ImageTrace operator[](int image) const {
    const int parent = image / static_cast<int>(views_.size());
    ImageTrace trace = listed_.empty() ? ImageTrace{.origin = {.image = parent}} : listed_[parent];
    trace.origin = trace.origin.turned(views_[image % views_.size()]);
    return trace;
  }

  std::vector<ImageTrace> list(int first, int images) const {
    std::vector<ImageTrace> traces;
    traces.reserve(images);
    for (int image = first; image < first + images; ++image) traces.push_back((*this)[image]);
    return traces;
  }

  std::span<ImageTrace> editable() {
    if (listed_.empty() || viewed()) *this = ImageTraces(list(0, size()));
    return listed_;
  }

  /// Replaces each image by these views of it.
  void turn(std::span<const int> views) {
    if (viewed()) editable();
    views_.assign(views.begin(), views.end());
  }

 private:
  bool viewed() const { return views_.size() > 1 || views_.front() != 0; }

  int parents_;
  std::vector<ImageTrace> listed_;  ///< Empty while the parents are the waterfalls.
  std::vector<int> views_{0};       ///< Every parent is seen in each of these views.
};

}  // namespace rfiscope
