#include "preview/mosaic.h"

#include <algorithm>
#include <set>

namespace rfiscope {
namespace {

/// From `start` to the next start or the end of the canvas, and `length` at most.
Span visible_span(const std::set<int>& starts, int start, int length, int canvas) {
  const auto next = starts.upper_bound(start);
  const int end = next == starts.end() ? canvas : std::min(*next, canvas);
  return Span{start, length}.within({0, end});
}

bool fills_canvas(const Flow& flow) {
  const Trace& trace = flow.traces().front();
  return flow.count() == 1 && flow.shape() == flow.canvas() && trace.origin.view == 0 &&
         trace.placed == Point{};
}

/// The one ruler that agrees with those of all the images, to within a sample or so.
PictureAxis canvas_axis(std::span<const Flow> flows, int axis) {
  const auto place = [axis](const Trace& trace) {
    return axis == kRowAxis ? trace.placed.row : trace.placed.col;
  };
  const Trace& first = flows.front().traces().front();
  Ruler ruler = first.rulers[axis];
  // Patches that are resampled round their lengths up, so that the canvas has a step of its own.
  for (int farthest = 0; const Flow& flow : flows) {
    for (const Trace& trace : flow.traces()) {
      const int apart = std::abs(place(trace) - place(first));
      if (apart <= farthest) continue;
      farthest = apart;
      ruler.step = (trace.rulers[axis].first - ruler.first) / (place(trace) - place(first));
    }
  }
  PictureAxis result{flows.front().history().axes[axis], ruler.sampled(-place(first), 1)};
  for (const Flow& flow : flows) {
    for (const Trace& trace : flow.traces()) {
      const Shape shape = viewed(flow.shape(), trace.origin.view);
      const Ruler& own = trace.rulers[axis];
      if (!own.measures()) return {result.meaning, Ruler::none()};
      for (const int index : {0, (axis == kRowAxis ? shape.rows : shape.cols) - 1}) {
        const double error = std::abs(result.ruler.at(place(trace) + index) - own.at(index));
        result.by_patch = result.by_patch || error > 2 * std::abs(own.step);
      }
    }
  }
  if (result.by_patch) result.ruler = Ruler::none();
  return result;
}

}  // namespace

std::array<PictureAxis, 2> canvas_axes(std::span<const Flow> flows) {
  return {canvas_axis(flows, kRowAxis), canvas_axis(flows, kColAxis)};
}

std::vector<Footprint> visible_parts(std::span<const Flow> flows) {
  std::set<int> rows;
  std::set<int> cols;
  for (const Flow& flow : flows) {
    for (const Trace& trace : flow.traces()) {
      rows.insert(trace.placed.row);
      cols.insert(trace.placed.col);
    }
  }
  std::vector<Footprint> parts;
  for (const Flow& flow : flows) {
    for (const Trace& trace : flow.traces()) {
      const Shape shape = viewed(flow.shape(), trace.origin.view);
      const Span down = visible_span(rows, trace.placed.row, shape.rows, flow.canvas().rows);
      const Span across = visible_span(cols, trace.placed.col, shape.cols, flow.canvas().cols);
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

std::optional<Flow> image_at(std::span<const Flow> flows, Point sample) {
  int index = index_at(visible_parts(flows), sample);
  for (const Flow& flow : flows) {
    if (index < flow.count()) return flow.slice(index, 1);
    index -= flow.count();
  }
  return std::nullopt;
}

Batch assemble(Backend& backend, std::vector<Flow> flows, Layout layout, const Progress& progress) {
  if (flows.size() == 1 && fills_canvas(flows.front())) return flows.front().resolve();
  if (!flows.empty()) layout.shape = flows.front().canvas();
  Batch canvas = backend.allocate_batch(layout, 1);
  backend.fill(canvas.marks.get(), kInvalid, layout.shape.samples());

  const std::vector<Footprint> parts = visible_parts(flows);
  auto part = parts.begin();
  for (Flow& waiting : flows) {
    progress(0);
    Flow flow = std::move(waiting);  // So that its images are freed before the next are made.
    std::vector<Placement> placements;
    for (const Trace& trace : flow.traces()) {
      const Window window{static_cast<int>(placements.size()), trace.placed, trace.origin.view};
      placements.push_back({window,
                            {part->corner.row + part->shape.rows - trace.placed.row,
                             part->corner.col + part->shape.cols - trace.placed.col}});
      ++part;
    }
    const Buffer<Placement> table = backend.upload(placements);
    backend.run(PasteJob{.source = Planes(flow.resolve()),
                         .placements = table.get(),
                         .count = flow.count(),
                         .reach = viewed(flow.shape(), placements.front().window.view),
                         .canvas = Planes(canvas)});
  }
  return canvas;
}

}  // namespace rfiscope
