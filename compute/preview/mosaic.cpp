#include "preview/mosaic.h"

#include <algorithm>
#include <set>

namespace rfiscope {
namespace {

/// Returns the span from `start` to the next start or the canvas's end, cut to `length`.
Span visible_span(const std::set<int>& starts, int start, int length, int canvas) {
  const auto next = starts.upper_bound(start);
  const int end = next == starts.end() ? canvas : std::min(*next, canvas);
  return Span{start, length}.within({0, end});
}

bool fills_canvas(const PipelineBatch& batch) {
  const ImageTrace& trace = batch.geometry.traces().front();
  return batch.count() == 1 && batch.shape() == batch.geometry.canvas && trace.origin.view == 0 &&
         trace.placed == Point{};
}

/// Finds one AxisMap that agrees with every image's to within two samples, or sets `by_patch`.
PictureAxis canvas_axis(std::span<const PipelineBatch> batches, int axis) {
  const auto place = [axis](const ImageTrace& trace) {
    return axis == kRowAxis ? trace.placed.row : trace.placed.col;
  };
  const ImageTrace& first = batches.front().geometry.traces().front();
  AxisMap axis_map = first.axis_maps[axis];
  // Resampling rounds a patch's length up, so the canvas's step is taken from the farthest patch.
  for (int farthest = 0; const PipelineBatch& batch : batches) {
    for (const ImageTrace& trace : batch.geometry.traces()) {
      const int apart = std::abs(place(trace) - place(first));
      if (apart <= farthest) continue;
      farthest = apart;
      axis_map.step =
          (trace.axis_maps[axis].first - axis_map.first) / (place(trace) - place(first));
    }
  }
  PictureAxis result{batches.front().state.axes[axis], axis_map.sampled(-place(first), 1)};
  for (const PipelineBatch& batch : batches) {
    for (const ImageTrace& trace : batch.geometry.traces()) {
      const Shape shape = viewed(batch.shape(), trace.origin.view);
      const AxisMap& own = trace.axis_maps[axis];
      if (!own.is_defined()) return {result.meaning, AxisMap::none()};
      result.by_patch = result.by_patch || trace.shifted_alone.at(axis);
      for (const int index : {0, (axis == kRowAxis ? shape.rows : shape.cols) - 1}) {
        const double error = std::abs(result.axis_map.at(place(trace) + index) - own.at(index));
        result.by_patch = result.by_patch || error > 2 * std::abs(own.step);
      }
    }
  }
  if (result.by_patch) result.axis_map = AxisMap::none();
  return result;
}

}  // namespace

std::array<PictureAxis, 2> canvas_axes(std::span<const PipelineBatch> batches) {
  return {canvas_axis(batches, kRowAxis), canvas_axis(batches, kColAxis)};
}

std::vector<Footprint> visible_parts(std::span<const PipelineBatch> batches) {
  std::set<int> rows;
  std::set<int> cols;
  for (const PipelineBatch& batch : batches) {
    for (const ImageTrace& trace : batch.geometry.traces()) {
      rows.insert(trace.placed.row);
      cols.insert(trace.placed.col);
    }
  }
  std::vector<Footprint> parts;
  for (const PipelineBatch& batch : batches) {
    for (const ImageTrace& trace : batch.geometry.traces()) {
      const Shape shape = viewed(batch.shape(), trace.origin.view);
      const Span down =
          visible_span(rows, trace.placed.row, shape.rows, batch.geometry.canvas.rows);
      const Span across =
          visible_span(cols, trace.placed.col, shape.cols, batch.geometry.canvas.cols);
      parts.push_back({{down.first, across.first}, {down.count, across.count}});
    }
  }
  return parts;
}

int index_at(std::span<const Footprint> parts, Point sample) {
  const auto found =
      std::ranges::find_if(parts, [&](const Footprint& part) { return part.contains(sample); });
  return found == parts.end() ? 0 : static_cast<int>(found - parts.begin());
}

std::optional<PipelineBatch> image_at(std::span<const PipelineBatch> batches, Point sample) {
  int index = index_at(visible_parts(batches), sample);
  for (const PipelineBatch& batch : batches) {
    if (index < batch.count()) return batch.slice(index, 1);
    index -= batch.count();
  }
  return std::nullopt;
}

Batch assemble(Backend& backend, std::vector<PipelineBatch> batches, Layout layout,
               const Progress& progress) {
  if (batches.size() == 1 && fills_canvas(batches.front())) return batches.front().pixels.resolve();
  if (!batches.empty()) layout.shape = batches.front().geometry.canvas;
  Batch canvas = backend.allocate_batch(layout, 1);
  backend.fill(canvas.masks.get(), kInvalid, layout.shape.samples());

  const std::vector<Footprint> parts = visible_parts(batches);
  auto part = parts.begin();
  for (PipelineBatch& waiting : batches) {
    progress(0);
    PipelineBatch batch = std::move(waiting);  // Frees each batch after its turn.
    std::vector<Placement> placements;
    for (const ImageTrace& trace : batch.geometry.traces()) {
      const ImageWindow window{static_cast<int>(placements.size()), trace.placed,
                               trace.origin.view};
      placements.push_back({window,
                            {part->corner.row + part->shape.rows - trace.placed.row,
                             part->corner.col + part->shape.cols - trace.placed.col}});
      ++part;
    }
    const Buffer<Placement> table = backend.upload(placements);
    backend.run(PasteJob{.source = Planes(batch.pixels.resolve()),
                         .placements = table.get(),
                         .count = batch.count(),
                         .reach = viewed(batch.shape(), placements.front().window.view),
                         .canvas = Planes(canvas)});
  }
  return canvas;
}

}  // namespace rfiscope
