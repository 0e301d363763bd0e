#include "engine/origins.h"

namespace rfiscope {

std::vector<Coordinates> coordinates_of(const Group& group, const AxisMeanings& meanings) {
  std::vector<Coordinates> axes;
  for (int axis = group.image_layout().first_axis(); axis < 3; ++axis) {
    axes.emplace_back(axis, meanings[axis], group.axis(axis));
  }
  return axes;
}

Origin origin_of(const Group& group, int pol, const Flow& flow, int image,
                 std::span<const Coordinates> axes) {
  const Trace& trace = flow.traces()[image];
  // The corner counts in the file that holds it, whatever was selected or joined.
  auto segment = group.segments.begin();
  int time = trace.origin.corner.col;
  for (; segment + 1 != group.segments.end() && time >= segment->times.count; ++segment) {
    time -= segment->times.count;
  }
  Origin origin{
      .file = segment->file,
      .baseline = group.baseline,
      .index = group.index,
      .pol = group.cube ? "" : group.pols[pol].name,
      .spw = group.spw,
      .corner = {group.channels.first + trace.origin.corner.row, segment->times.first + time},
      .view = trace.origin.view,
      .copy = trace.copy};

  Layout unturned = flow.layout();
  unturned.shape = viewed(unturned.shape, trace.origin.view);
  for (int i = 0; i < unturned.rank(); ++i) {
    const int axis = unturned.first_axis() + i;
    const Coordinates own(axis, axes[i].meaning(), group.axis(axis));
    // A plain array among observations has other units than the dataset states.
    const Ruler ruler =
        own.stored().known() == axes[i].stored().known() ? trace.rulers[axis] : Ruler::none();
    const int steps = std::max(1, unturned.extents()[axis] - 1);
    origin.first[i] = own.at(ruler.first);
    origin.step[i] = (own.at(ruler.at(steps)) - origin.first[i]) / steps;
  }
  return origin;
}

}  // namespace rfiscope
