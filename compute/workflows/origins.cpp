#include "workflows/origins.h"

#include <algorithm>

#include "workflows/image_locator.h"

namespace rfiscope {

std::vector<Coordinates> coordinates_of(const WaterfallGroup& group, const AxisMeanings& meanings) {
  std::vector<Coordinates> axes;
  for (int axis = group.image_layout().first_axis(); axis < 3; ++axis) {
    axes.emplace_back(axis, meanings[axis], group.axis(axis));
  }
  return axes;
}

Origin origin_of(const WaterfallGroup& group, int pol, const PipelineBatch& batch, int image,
                 std::span<const Coordinates> axes) {
  const ImageTrace& trace = batch.geometry.traces()[image];
  Layout unturned = batch.layout();
  unturned.shape = viewed(unturned.shape, trace.origin.view);
  const ImageLocator locator(batch, group.layout().shape);
  const Point corner = locator.corner_of(trace);
  const bool keeps_channels = locator.keeps_axis(trace, kRowAxis);
  const bool keeps_times = locator.keeps_axis(trace, kColAxis);
  // The corner's indices refer to the file that holds it, whatever was selected or joined.
  const int time = keeps_times ? corner.col : 0;
  auto segment = group.segments.begin();
  int earlier_times = 0;
  while (segment + 1 != group.segments.end() && time >= earlier_times + segment->times.count) {
    earlier_times += segment->times.count;
    ++segment;
  }
  const Point first_sample{group.channels.first, segment->times.first - earlier_times};
  Origin origin{.file = segment->file,
                .ant1 = group.baseline.ant1,
                .ant2 = group.baseline.ant2,
                .index = group.index,
                .spw = group.spw,
                .channel = corner.row + (keeps_channels ? first_sample.row : 0),
                .time = corner.col + (keeps_times ? first_sample.col : 0),
                .view = trace.origin.view,
                .copy = trace.copy,
                .placing = locator.placing_of(trace, first_sample)};
  if (!group.cube) group.pols[pol].name.copy(origin.pol.data(), origin.pol.size());

  for (int i = 0; i < unturned.rank(); ++i) {
    const int axis = unturned.first_axis() + i;
    const Coordinates own(axis, axes[i].meaning(), group.axis(axis));
    // A plain array among observations has other units than the dataset states.
    const AxisMap axis_map =
        own.stored().known() == axes[i].stored().known() ? trace.axis_maps[axis] : AxisMap::none();
    const int steps = std::max(1, unturned.extents()[axis] - 1);
    origin.first[i] = own.at(axis_map.first);
    // The stored step is preferred, since subtracting Julian dates loses most of their digits.
    const bool exact = own.meaning().domain == AxisMeaning::Domain::stored &&
                       own.stored().step() != 0 && own.stored().even();
    origin.step[i] = exact ? axis_map.step * own.stored().step()
                           : (own.at(axis_map.at(steps)) - origin.first[i]) / steps;
  }
  return origin;
}

}  // namespace rfiscope
