#include "fusion/image_geometry.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// Traces the patches that a grid cuts from images, or from one tile of them.
struct PatchTracer {
  PatchGrid grid;
  Tile place;
  bool is_tile;
  /// For each axis, whether an origin counts the file's samples rather than the image's.
  std::array<bool, 3> counts_stored{};

  void operator()(ImageTrace& trace, int patch) const {
    if (is_tile) trace.patch_row = patch / static_cast<int>(grid.cols.size());
    // The trace is of the image before its view. A tile has no view.
    const int view = trace.origin.view;
    const Point start = ImageWindow{.view = view}
                            .cropped(place.held.shape(), grid.start_of(patch), grid.patch)
                            .corner;
    const Shape part = viewed(grid.patch, view);
    const Shape whole = viewed(place.whole, view);
    const auto crop = [&](int axis, Span span, Span image, int& placed, int& corner) {
      // A patch at an end of the image keeps that bound, since it may reach into padding.
      Range& bounds = trace.footprints[axis].bounds;
      const AxisMap middles = trace.footprint_map(axis);
      if (span.first > image.first) bounds.low = std::max(bounds.low, middles.border(span.first));
      if (span.end() < image.end()) bounds.high = std::min(bounds.high, middles.border(span.end()));

      AxisMap& map = trace.axis_maps[axis];
      placed += span.first;
      corner += counts_stored[axis] ? static_cast<int>(std::floor(span.first * map.step + 1e-6))
                                    : span.first;
      if (span.first != 0) trace.low_ends[axis].leave_block();
      map = map.sampled(span.first, 1);
    };
    crop(kRowAxis, {start.row, part.rows}, {-place.held.rows.first, whole.rows}, trace.placed.row,
         trace.origin.corner.row);
    crop(kColAxis, {start.col, part.cols}, {-place.held.cols.first, whole.cols}, trace.placed.col,
         trace.origin.corner.col);
  }
};

int rescaled(int position, int from, int to) {
  return static_cast<int>(std::min<std::int64_t>(
      INT32_MAX, divide_up<std::int64_t>(std::int64_t{position} * to, from)));
}

/// Follows a tile along one axis, when a stage has shrunk it by `factor` to the length `after`. If
/// the tile holds the whole axis, the stage may have done anything to it.
void shrink_axis(int& whole, Span& held, Span& own, int factor, int after) {
  const bool all = own.count == whole;
  whole = all ? after : divide_up(whole, factor);
  own = all ? Span{0, after} : Span{own.first / factor, divide_up(own.count, factor)};
  held = {held.first / factor, after};
}

/// Converts an image's axis maps to those of a view of it. `shape` is the view's shape.
AxisMaps in_view(AxisMaps maps, Shape shape, int view) {
  if (transposes(view)) std::swap(maps[kRowAxis], maps[kColAxis]);
  if ((view & kReversesRows) != 0) maps[kRowAxis] = maps[kRowAxis].reversed(shape.rows);
  if ((view & kReversesCols) != 0) maps[kColAxis] = maps[kColAxis].reversed(shape.cols);
  return maps;
}

/// Returns the waterfall's axis that lies along `axis` of a view.
int unturned_axis(int axis, int view) {
  return transposes(view) ? kRowAxis + kColAxis - axis : axis;
}

}  // namespace

bool ImageGeometry::turned() const {
  return std::ranges::any_of(traces(),
                             [](const ImageTrace& trace) { return transposes(trace.origin.view); });
}

void ImageGeometry::fill_canvas(Shape shape) {
  traces_.editable().front().placed = {};
  canvas = viewed(shape, traces_[0].origin.view);
}

void ImageGeometry::shift_footprints(int axis, double by) {
  for (ImageTrace& trace : traces_.editable()) {
    const int view = trace.origin.view;
    trace.footprints[unturned_axis(axis, view)].offset +=
        by * in_view(trace.axis_maps, {}, view)[axis].step;
  }
}

void ImageGeometry::note_remainder(int axis, int samples) {
  if (samples == 0) return;
  for (ImageTrace& trace : traces_.editable()) {
    const int view = trace.origin.view;
    const double step = in_view(trace.axis_maps, {}, view)[axis].step;
    if (step > 0) continue;
    LowEnd& low_end = trace.low_ends[unturned_axis(axis, view)];
    if (samples > 0) {
      low_end.leave_block(samples * -step);
    } else {
      low_end.shortfall += samples * step;
    }
  }
}

void ImageGeometry::start_tile(const Tile& place) {
  tile = place;
  for (ImageTrace& trace : traces_.editable()) {
    trace.origin.corner = place.held.corner();
    trace.axis_maps[kRowAxis].first = place.held.rows.first;
    trace.axis_maps[kColAxis].first = place.held.cols.first;
  }
}

void ImageGeometry::cut(const PatchGrid& grid, Shape whole, const PipelineState& state) {
  PatchTracer tracer{grid, tile.value_or(Tile::covering(whole)), tile.has_value()};
  for (const int axis : {kRowAxis, kColAxis}) {
    tracer.counts_stored[axis] =
        !state.deformed && state.axes[axis].domain == AxisMeaning::Domain::stored;
  }
  traces_.multiply(grid.size(), tracer);
  tile.reset();
}

/// Lists the first `made` of each image's `copies`.
void ImageGeometry::multiply(int copies, int made) {
  traces_.multiply(
      made, [copies](ImageTrace& trace, int copy) { trace.copy = trace.copy * copies + copy; });
}

void ImageGeometry::keep(std::span<const int> images) {
  std::vector<ImageTrace> kept;
  for (const int image : images) kept.push_back(traces_[image]);
  traces_ = ImageTraces(std::move(kept));
}

void ImageGeometry::update_geometry(Shape before, Shape after, const AxisMove& move, Shape factor) {
  if (tile) {
    shrink_axis(tile->whole.rows, tile->held.rows, tile->own.rows, factor.rows, after.rows);
    shrink_axis(tile->whole.cols, tile->held.cols, tile->own.cols, factor.cols, after.cols);
  }
  const auto rescale = [&](Point p, int view) {
    const Shape from = viewed(before, view);
    const Shape to = viewed(after, view);
    return Point{rescaled(p.row, from.rows, to.rows), rescaled(p.col, from.cols, to.cols)};
  };
  const Point end = rescale({canvas.rows, canvas.cols}, traces_[0].origin.view);
  canvas = {end.row, end.col};
  for (int image = 0; ImageTrace & trace : traces_.editable()) {
    const int view = trace.origin.view;
    if (before != after) trace.placed = rescale(trace.placed, view);
    AxisMaps maps = in_view(trace.axis_maps, before, view);
    move(image++, maps);
    maps = in_view(maps, viewed(after, view), inverse_view(view));
    const auto note_shift = [&](int axis, int Shape::* length) {
      const int from = viewed(before, view).*length;
      const int to = viewed(after, view).*length;
      const double shift =
          maps[axis].at((to - 1) / 2.0) - trace.axis_maps[axis].at((from - 1) / 2.0);
      if (to < canvas.*length && std::abs(shift) > 2 * std::abs(maps[axis].step))
        trace.shifted_alone.at(axis) = true;
    };
    note_shift(kRowAxis, &Shape::rows);
    note_shift(kColAxis, &Shape::cols);
    trace.axis_maps = maps;
  }
}

ImageGeometry ImageGeometry::with(ImageTraces traces) const {
  ImageGeometry other(0, canvas, largest);
  other.coverage = coverage;
  other.tile = tile;
  other.traces_ = std::move(traces);
  return other;
}

}  // namespace rfiscope
