// The operations of a LazyBatch that cut, turn, copy and drop images. None of them moves a sample:
// they only change the windows through which the stored images are read.

#include <algorithm>

#include "fusion/lazy_batch.h"

namespace rfiscope {
namespace {

/// Returns `make_child(parent, index)` for each child of each parent, in the order of ImageTraces.
std::vector<ImageWindow> multiplied(const std::vector<ImageWindow>& parents,
                                    std::size_t children_each, const auto& make_child) {
  require_few_images(parents.size(), children_each);
  std::vector<ImageWindow> children(parents.size() * children_each);
  for (std::size_t child = 0; const ImageWindow& parent : parents) {
    for (std::size_t index = 0; index < children_each; ++index)
      children[child++] = make_child(parent, index);
  }
  return children;
}

std::vector<ImageWindow> cut_each(const std::vector<ImageWindow>& windows, Shape shape,
                                  const PatchGrid& grid) {
  return multiplied(windows, grid.size(), [&](const ImageWindow& window, std::size_t patch) {
    return window.cropped(shape, grid.start_of(patch), grid.patch);
  });
}

std::vector<ImageWindow> whole_images(int count) {
  std::vector<ImageWindow> windows(count);
  for (int i = 0; i < count; ++i) windows[i].image = i;
  return windows;
}

}  // namespace

int LazyBatch::pending_views() const {
  return common_.channels ? std::max(1, static_cast<int>(common_.channels->views.size())) : 1;
}

/// Makes `windows_` list every image, so that the caller can change the list.
void LazyBatch::list_windows() {
  if (common_.channels ||
      std::ranges::any_of(common_.ops, &AmplitudeOp::levels_by_window, &PendingOp::op))
    resolve();
  find_levels();
  if (windows_.empty()) windows_ = whole_images(count());
  window_table_.reset();
}

bool LazyBatch::windows_transpose() const {
  return std::ranges::any_of(
      windows_, [](int view) { return transposes(view); }, &ImageWindow::view);
}

/// A window pads only beyond the edge of a stored image, and the pending operations are applied to
/// the padding too. Returns whether that gives what padding the resolved images would.
bool LazyBatch::can_pad(Padding padding) const {
  const bool axes_known = padding.rows == padding.cols || !windows_transpose();
  return axes_known && !common_.windows_are_crops && ops_keep_zero() &&
         !common_.standardization.active;
}

void LazyBatch::cut(const PatchGrid& grid) {
  const Shape whole = layout().shape;
  const bool pads = grid.rows.back() + grid.patch.rows > whole.rows ||
                    grid.cols.back() + grid.patch.cols > whole.cols;
  if (ends_in_channels() && !pads) {
    find_levels();
    crops_ = cut_each(crops_.empty() ? whole_images(count()) : crops_, whole, grid);
    common_.channels->crop_shape = grid.patch;
    return;
  }
  if (pads && !can_pad(grid.padding)) resolve();
  list_windows();
  windows_ = cut_each(windows_, common_.window_shape, grid);
  common_.window_shape = grid.patch;
  common_.windows_are_crops = true;
  if (!pads) return;
  common_.padding = grid.padding;
  if (grid.padding.rows == Boundary::constant || grid.padding.cols == Boundary::constant)
    common_.known_valid = false;
}

void LazyBatch::orient(std::span<const int> views, bool mixes_shapes) {
  if (ends_in_channels() && !mixes_shapes) {
    common_.channels->views.assign(views.begin(), views.end());
    return;
  }
  list_windows();
  windows_ = multiplied(windows_, views.size(), [&](const ImageWindow& window, std::size_t view) {
    return window.turned(views[view]);
  });
}

void LazyBatch::transpose_shape() {
  // Pending channels take their shape from their views.
  if (!common_.channels) common_.window_shape = common_.window_shape.transposed();
}

void LazyBatch::multiply(int copies) {
  // The copies share one stored image, so the pending operations are done once for them all.
  resolve();
  list_windows();
  windows_ =
      multiplied(windows_, copies, [](const ImageWindow& window, std::size_t) { return window; });
}

void LazyBatch::keep(std::span<const int> images) {
  const auto keep_entries = [&](auto& entries) {
    for (std::size_t kept = 0; const int image : images) entries[kept++] = entries[image];
    entries.resize(images.size());
  };
  if (common_.channels && common_.channels->views.empty() && !images.empty()) {
    find_levels();
    if (crops_.empty()) crops_ = whole_images(count());
    keep_entries(crops_);
    if (!warps_.empty()) keep_entries(warps_);
    return;
  }
  list_windows();
  keep_entries(windows_);
  if (images.empty()) common_.stored.count = 0;
}

LazyBatch LazyBatch::slice(int first, int images) const {
  if (lacks_levels()) LazyBatch(*this).find_levels();
  LazyBatch part(common_);
  if (!warps_.empty()) part.warps_.assign(warps_.begin() + first, warps_.begin() + first + images);
  // Works backwards through the pending operations, to the images that the channels are made from.
  first /= pending_views();
  images /= pending_views();
  if (!crops_.empty()) {
    part.crops_.assign(crops_.begin() + first, crops_.begin() + first + images);
    first = part.crops_.front().image;
    images = part.crops_.back().image - first + 1;
    for (ImageWindow& crop : part.crops_) crop.image -= first;
  }
  if (windows_.empty()) {
    part.common_.stored = common_.stored.slice(first, images);
  } else {
    part.windows_.assign(windows_.begin() + first, windows_.begin() + first + images);
  }
  for (PendingOp& pending : part.common_.ops) {
    if (windows_.empty() || pending.op.levels_by_window)
      pending.levels = tail(pending.levels, first);
  }
  if (common_.channels) {
    ChannelLimits& limits = part.common_.channels->limits;
    limits = {tail(limits.amplitude_lows, first), tail(limits.amplitude_highs, first),
              tail(limits.gradient_highs, first)};
  }
  return part;
}

LazyBatch LazyBatch::representative() const {
  // Operations stay pending, so that the memory plan counts every batch that later stages write.
  LazyBatch one(common_);
  one.common_.stored.count = 1;
  if (!windows_.empty())
    one.windows_ = {{.view = std::ranges::max(windows_, {}, &ImageWindow::view).view}};
  if (!crops_.empty()) one.crops_ = {ImageWindow{}};
  if (!warps_.empty()) one.warps_ = {warps_.front()};
  if (auto& channels = one.common_.channels; channels && !channels->views.empty())
    channels->views.resize(1);
  return one;
}

}  // namespace rfiscope
