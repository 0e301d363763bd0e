#include "engine/origins.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// The image's lowest index in the waterfall. None if the axis is no longer the waterfall's.
std::optional<int> stored_corner(const Flow& flow, const Trace& trace, int axis, int length,
                                 int stored_length) {
  const Ruler& ruler = trace.rulers[axis];
  if (!ruler.measures() || flow.history().axes[axis].domain != AxisMeaning::Domain::stored)
    return std::nullopt;
  if (!flow.history().deformed)
    return axis == kRowAxis ? trace.origin.corner.row : trace.origin.corner.col;
  const double lowest = std::min(ruler.at(0), ruler.at(length - 1));
  return static_cast<int>(std::clamp(std::floor(lowest + 0.5), 0.0, stored_length - 1.0));
}

}  // namespace

std::vector<Coordinates> coordinates_of(const Group& group, const AxisMeanings& meanings) {
  std::vector<Coordinates> axes;
  for (int axis = group.image_layout().first_axis(); axis < 3; ++axis) {
    axes.emplace_back(axis, meanings[axis], group.axis(axis));
  }
  return axes;
}

Placing placing_of(const Flow& flow, const Trace& trace, Point corner, Shape waterfall) {
  const History& history = flow.history();
  const bool traceable = !history.deformed && flow.layout().depth == 0 && history.has_stored_axes();
  const Ruler rows = traceable ? trace.rulers[kRowAxis] : Ruler::none();
  const Ruler cols = traceable ? trace.rulers[kColAxis] : Ruler::none();
  return {{corner.row + rows.first, corner.col + cols.first},
          {rows.step, cols.step},
          {corner.row, corner.col},
          {corner.row + waterfall.rows, corner.col + waterfall.cols}};
}

Origin origin_of(const Group& group, int pol, const Flow& flow, int image,
                 std::span<const Coordinates> axes) {
  const Trace& trace = flow.traces()[image];
  Layout unturned = flow.layout();
  unturned.shape = viewed(unturned.shape, trace.origin.view);
  const std::optional<int> channel =
      stored_corner(flow, trace, kRowAxis, unturned.shape.rows, group.channels.count);
  const std::optional<int> stored_time =
      stored_corner(flow, trace, kColAxis, unturned.shape.cols, group.times_jd.size());
  // The corner counts in the file that holds it, whatever was selected or joined.
  auto segment = group.segments.begin();
  int time = stored_time.value_or(0);
  for (; segment + 1 != group.segments.end() && time >= segment->times.count; ++segment) {
    time -= segment->times.count;
  }
  Origin origin{.file = segment->file,
                .ant1 = group.baseline.ant1,
                .ant2 = group.baseline.ant2,
                .index = group.index,
                .spw = group.spw,
                .channel = channel ? group.channels.first + *channel : trace.origin.corner.row,
                .time = stored_time ? segment->times.first + time : trace.origin.corner.col,
                .view = trace.origin.view,
                .copy = trace.copy,
                .placing = placing_of(
                    flow, trace,
                    {group.channels.first, segment->times.first + time - stored_time.value_or(0)},
                    group.layout().shape)};
  if (!group.cube) group.pols[pol].name.copy(origin.pol.data(), origin.pol.size());

  for (int i = 0; i < unturned.rank(); ++i) {
    const int axis = unturned.first_axis() + i;
    const Coordinates own(axis, axes[i].meaning(), group.axis(axis));
    // A plain array among observations has other units than the dataset states.
    const Ruler ruler =
        own.stored().known() == axes[i].stored().known() ? trace.rulers[axis] : Ruler::none();
    const int steps = std::max(1, unturned.extents()[axis] - 1);
    origin.first[i] = own.at(ruler.first);
    // A difference of Julian dates has few digits.
    const bool exact = own.meaning().domain == AxisMeaning::Domain::stored &&
                       own.stored().step() != 0 && own.stored().even();
    origin.step[i] = exact ? ruler.step * own.stored().step()
                           : (own.at(ruler.at(steps)) - origin.first[i]) / steps;
  }
  return origin;
}

}  // namespace rfiscope
