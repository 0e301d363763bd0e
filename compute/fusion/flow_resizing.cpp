// The requests that make new images of a flow's, perhaps of another size.

#include <algorithm>

#include "fusion/flow.h"

namespace rfiscope {
namespace {

int rescaled(int position, int from, int to) {
  return static_cast<int>(std::min<std::int64_t>(
      INT32_MAX, divide_up<std::int64_t>(std::int64_t{position} * to, from)));
}

/// The rulers of a view, whose own shape is `shape`, from those of the image that it views.
Rulers in_view(Rulers rulers, Shape shape, int view) {
  if (transposes(view)) std::swap(rulers[kRowAxis], rulers[kColAxis]);
  if ((view & kReversesRows) != 0) rulers[kRowAxis] = rulers[kRowAxis].reversed(shape.rows);
  if ((view & kReversesCols) != 0) rulers[kColAxis] = rulers[kColAxis].reversed(shape.cols);
  return rulers;
}

}  // namespace

void Flow::after_split(std::int64_t bytes, std::function<void(Flow&)> work) {
  common_.deferred = std::move(work);
  common_.deferred_bytes = bytes;
  if (rehearsing()) settle();
}

void Flow::settle() {
  common_.deferred_bytes = 0;
  if (const auto work = std::exchange(common_.deferred, nullptr)) work(*this);
}

void Flow::warp(WarpJob job, std::vector<Warp> warps, const Triple& extents) {
  // Picking the nearest sample commutes with amplitude operations, which can then stay owed.
  const bool commutes =
      !job.sampling.linear && job.sampling.outside == 0 && ops_keep_zero() && windows_.empty();
  const bool whole =
      !common_.windows_are_crops &&
      std::ranges::all_of(windows_, [](const Window& window) { return window.view == 0; });
  if (!whole || common_.screen.active() || (!common_.ops.empty() && !commutes) ||
      common_.channels || common_.standardization.active) {
    resolve();
  }
  for (int i = 0; i < count(); ++i) warps[i].image = windows_.empty() ? i : windows_[i].image;
  const Buffer<Warp> table = backend().upload(warps);
  Batch inputs = common_.stored;
  job.source = Planes(inputs);
  job.warps = table.get();
  inputs.count = count();
  Batch target = backend().allocate_like(inputs, inputs.layout.resized(extents));
  job.target = Planes(target);
  backend().run(job);

  std::vector<OwedOp> ops = std::move(common_.ops);
  replace(std::move(target));
  common_.ops = std::move(ops);
}

void Flow::remeasure(const Layout& before, Shape largest,
                     const std::function<void(int, Rulers&)>& move) {
  leave_place();
  const Shape after = shape();
  const auto rescale = [&](Point p, int view) {
    const Shape from = viewed(before.shape, view);
    const Shape to = viewed(after, view);
    return from == to
               ? p
               : Point{rescaled(p.row, from.rows, to.rows), rescaled(p.col, from.cols, to.cols)};
  };
  const Point end = rescale({canvas().rows, canvas().cols}, traces_[0].origin.view);
  common_.canvas = {end.row, end.col};
  common_.largest = largest;
  for (int image = 0; Trace & trace : traces_.open()) {
    const int view = trace.origin.view;
    trace.placed = rescale(trace.placed, view);
    Rulers rulers = in_view(trace.rulers, before.shape, view);
    move(image++, rulers);
    trace.rulers = in_view(rulers, viewed(after, view), inverse_view(view));
  }
}

}  // namespace rfiscope
