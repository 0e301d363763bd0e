// The requests that move, multiply, drop and divide a flow's images.

#include <algorithm>

#include "core/error.h"
#include "fusion/flow.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kMostImages = std::int64_t{1} << 24U;

void require_few(std::size_t parents, std::size_t fanout) {
  if (static_cast<double>(parents) * static_cast<double>(fanout) > kMostImages) {
    throw Error("it would make more than {} images at once; use larger patches or strides.",
                kMostImages);
  }
}

/// Calls `emit` for each element and each of its `fanout` children, and returns what it made.
template <class Range, class Emit, class T = std::ranges::range_value_t<Range>>
std::vector<T> multiplied(const Range& parents, std::size_t fanout, Emit emit) {
  require_few(parents.size(), fanout);
  std::vector<T> children;
  children.reserve(parents.size() * fanout);
  for (const T& parent : parents) {
    for (std::size_t child = 0; child < fanout; ++child) children.push_back(emit(parent, child));
  }
  return children;
}

Point start_of(const PatchGrid& grid, std::size_t patch) {
  return {grid.rows[patch / grid.cols.size()], grid.cols[patch % grid.cols.size()]};
}

std::vector<Window> cut_each(const std::vector<Window>& windows, Shape shape,
                             const PatchGrid& grid) {
  return multiplied(windows, grid.rows.size() * grid.cols.size(),
                    [&](const Window& window, std::size_t patch) {
                      return window.cropped(shape, start_of(grid, patch), grid.patch);
                    });
}

std::vector<Window> whole_images(int count) {
  std::vector<Window> windows(count);
  for (int i = 0; i < count; ++i) windows[i].image = i;
  return windows;
}

/// The fewest of the ascending `starts` whose patches cover what all of them do.
std::vector<int> covering(const std::vector<int>& starts, int size) {
  std::vector<int> kept{starts.front()};
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if (i + 1 == starts.size() || starts[i + 1] > kept.back() + size) kept.push_back(starts[i]);
  }
  return kept;
}

/// Of the part of an image, whose shape is `whole`, that starts at its sample `start`.
Trace trace_of_part(Trace trace, const History& history, Shape whole, Point start, Shape part) {
  const Point moved = Window{.view = trace.origin.view}.cropped(whole, start, part).corner;
  const auto move = [&](int axis, int by, int& placed, int& corner) {
    Ruler& ruler = trace.rulers[axis];
    const bool counts_stored =
        !history.deformed && history.axes[axis].domain == AxisMeaning::Domain::stored;
    placed += by;
    corner += counts_stored ? static_cast<int>(std::floor(by * ruler.step + 1e-6)) : by;
    ruler = ruler.sampled(by, 1);
  };
  move(kRowAxis, moved.row, trace.placed.row, trace.origin.corner.row);
  move(kColAxis, moved.col, trace.placed.col, trace.origin.corner.col);
  return trace;
}

}  // namespace

int Flow::views_owed() const {
  return common_.channels ? std::max(1, static_cast<int>(common_.channels->views.size())) : 1;
}

void Flow::open_windows() {
  const auto by_window = [](const OwedOp& owed) { return owed.op.levels_by_window; };
  if (common_.channels || std::ranges::any_of(common_.ops, by_window)) resolve();
  if (windows_.empty()) windows_ = whole_images(count());
  window_table_.reset();
}

bool Flow::windows_turn() const {
  return std::ranges::any_of(windows_, transposes, &Window::view);
}

/// Padding is what lies beyond a stored image, and owed work is done to it too.
bool Flow::can_pad(Padding padding) const {
  const bool axes_known = padding.rows == padding.cols || !windows_turn();
  return axes_known && !common_.windows_are_crops && ops_keep_zero() &&
         !common_.standardization.active;
}

void Flow::cut_windows(const PatchGrid& grid, bool pads) {
  if (pads && !can_pad(grid.padding)) resolve();
  open_windows();
  windows_ = cut_each(windows_, common_.window_shape, grid);
  common_.window_shape = grid.patch;
  common_.windows_are_crops = true;
  if (pads) common_.padding = grid.padding;
}

void Flow::cut(PatchGrid grid) {
  if (common_.covers_once) {
    grid.rows = covering(grid.rows, grid.patch.rows);
    grid.cols = covering(grid.cols, grid.patch.cols);
  }
  const Shape whole = shape();
  common_.largest = grid.patch;
  if (grid.patch == whole && grid.rows.size() == 1 && grid.cols.size() == 1) return;
  leave_place();

  auto parts = multiplied(
      traces(), grid.rows.size() * grid.cols.size(), [&](const Trace& trace, std::size_t patch) {
        return trace_of_part(trace, history(), whole, start_of(grid, patch), grid.patch);
      });
  const bool pads = grid.rows.back() + grid.patch.rows > whole.rows ||
                    grid.cols.back() + grid.patch.cols > whole.cols;
  if (common_.channels && common_.channels->views.empty() && !pads) {
    crops_ = cut_each(crops_.empty() ? whole_images(count()) : crops_, whole, grid);
    common_.channels->crop_shape = grid.patch;
  } else {
    cut_windows(grid, pads);
  }
  traces_ = Traces(std::move(parts));
}

void Flow::transpose_shapes() {
  if (!common_.channels) common_.window_shape = common_.window_shape.transposed();
  common_.largest = common_.largest.transposed();
}

void Flow::orient(std::span<const int> views) {
  if (views.size() > 1 || views.front() != 0) leave_place();
  if (common_.covers_once) views = views.first(1);
  if (views.size() == 1 && views.front() == 0) return;
  const bool square = shape() == shape().transposed() && largest() == largest().transposed();
  const bool all_turn = std::ranges::all_of(views, transposes);
  const bool mixes = !square && !all_turn && std::ranges::any_of(views, transposes);

  if (common_.channels && common_.channels->views.empty() && !mixes) {
    common_.channels->views.assign(views.begin(), views.end());
  } else {
    open_windows();
    windows_ = multiplied(windows_, views.size(), [&](const Window& window, std::size_t view) {
      return window.turned(views[view]);
    });
  }
  require_few(count(), views.size());
  traces_.turn(views);
  if (all_turn) transpose_shapes();
  if (mixes) mixed_views_.assign(views.begin(), views.end());
}

void Flow::multiply(int copies) {
  if (copies == 1) return;
  leave_place();
  // Copies then share one stored image, and the work owed is done once for them all.
  resolve();
  const int made = common_.covers_once ? 1 : copies;
  open_windows();
  windows_ = multiplied(windows_, made, [](const Window& window, std::size_t) { return window; });
  traces_ = Traces(multiplied(traces(), made, [&](Trace trace, std::size_t copy) {
    trace.copy = trace.copy * copies + static_cast<int>(copy);
    return trace;
  }));
}

void Flow::keep(std::span<const int> images) {
  leave_place();
  if (std::ssize(images) == count()) return;
  open_windows();
  std::vector<Trace> kept;
  for (const int image : images) {
    windows_[kept.size()] = windows_[image];
    kept.push_back(traces_[image]);
  }
  windows_.resize(kept.size());
  traces_ = Traces(std::move(kept));
}

void Flow::fill_canvas() {
  traces_.open().front().placed = {};
  common_.canvas = viewed(shape(), traces_[0].origin.view);
}

void Flow::take_slice(int slice) {
  common_.notes.reset();
  Batch slices = resolve();
  slices.count = std::exchange(slices.layout.depth, 0);
  replace(slices.slice(slice, 1));
}

/// Limits this flow to some of the images that `whole` reads before its channels.
void Flow::narrow_source(const Flow& whole, int first, int images) {
  if (whole.windows_.empty()) {
    common_.stored = common_.stored.slice(first, images);
  } else {
    windows_.assign(whole.windows_.begin() + first, whole.windows_.begin() + first + images);
  }
  for (OwedOp& owed : common_.ops) {
    if (whole.windows_.empty() || owed.op.levels_by_window) owed.levels = tail(owed.levels, first);
  }
  if (common_.channels) {
    ChannelLimits& limits = common_.channels->limits;
    limits = {tail(limits.amplitude_lows, first), tail(limits.amplitude_highs, first),
              tail(limits.gradient_highs, first)};
  }
}

Flow Flow::slice(int first, int images) const {
  Flow part(common_);
  part.traces_ = Traces(traces_.list(first, images));
  part.common_.notes = tail(notes(), first * layout().samples());
  first /= views_owed();
  images /= views_owed();
  if (!crops_.empty()) {
    part.crops_.assign(crops_.begin() + first, crops_.begin() + first + images);
    first = part.crops_.front().image;
    images = part.crops_.back().image - first + 1;
    for (Window& crop : part.crops_) crop.image -= first;
  }
  part.narrow_source(*this, first, images);
  return part;
}

std::vector<Flow> Flow::split(int together) && {
  const std::int64_t bytes = std::max(layout().bytes(), common_.deferred_bytes);
  const int unit = together * views_owed();
  const std::int64_t fitting = backend().batch_bytes() / (bytes * unit);
  const auto most = static_cast<int>(std::clamp<std::int64_t>(fitting, 1, kMostImages) * unit);
  const auto turned = [&](int image) {
    return !mixed_views_.empty() && transposes(mixed_views_[image % mixed_views_.size()]);
  };

  std::vector<Flow> parts;
  if (mixed_views_.empty() && count() <= most) {
    if (count() > 0) parts.push_back(std::move(*this));
    return parts;
  }
  for (int first = 0, end = 0; first < count(); first = end) {
    while (end < count() && end - first < most && turned(end) == turned(first)) ++end;
    parts.push_back(slice(first, end - first));
    if (turned(first)) parts.back().transpose_shapes();
  }
  return parts;
}

}  // namespace rfiscope
