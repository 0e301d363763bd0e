#include "workflows/origins.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// Returns the image's lowest index along an axis of the waterfall, unless that axis is lost.
std::optional<int> stored_corner(const PipelineBatch& batch, const ImageTrace& trace, int axis,
                                 int length, int stored_length) {
  const AxisMap& axis_map = trace.axis_maps[axis];
  if (!axis_map.is_defined() || batch.state.axes[axis].domain != AxisMeaning::Domain::stored)
    return std::nullopt;
  if (!batch.state.deformed) {
    return (axis == kRowAxis ? trace.origin.corner.row : trace.origin.corner.col) +
           static_cast<int>(std::lround(trace.low_ends[axis].beyond_corner));
  }
  const double lowest = std::min(axis_map.at(0), axis_map.at(length - 1));
  return static_cast<int>(std::clamp(std::floor(lowest + 0.5), 0.0, stored_length - 1.0));
}

}  // namespace

std::vector<Coordinates> coordinates_of(const WaterfallGroup& group, const AxisMeanings& meanings) {
  std::vector<Coordinates> axes;
  for (int axis = group.image_layout().first_axis(); axis < 3; ++axis) {
    axes.emplace_back(axis, meanings[axis], group.axis(axis));
  }
  return axes;
}

Point corner_of(const PipelineBatch& batch, const ImageTrace& trace, Shape waterfall) {
  const Shape image = viewed(batch.shape(), trace.origin.view);
  return {stored_corner(batch, trace, kRowAxis, image.rows, waterfall.rows)
              .value_or(trace.origin.corner.row),
          stored_corner(batch, trace, kColAxis, image.cols, waterfall.cols)
              .value_or(trace.origin.corner.col)};
}

ImagePlacement placing_of(const PipelineBatch& batch, const ImageTrace& trace, Point corner,
                          Shape waterfall) {
  const PipelineState& state = batch.state;
  const bool traceable = !state.deformed && batch.layout().depth == 0 && state.has_stored_axes();
  const AxisMap rows = traceable ? trace.footprint_map(kRowAxis) : AxisMap::none();
  const AxisMap cols = traceable ? trace.footprint_map(kColAxis) : AxisMap::none();
  const auto bound = [&](double Range::* side) {
    const auto along = [&](int axis, int length) {
      const Range bounds = traceable ? trace.footprints[axis].bounds : Range{0, 1.0 * length};
      return static_cast<int>(std::clamp(bounds.*side, 0.0, 1.0 * length));
    };
    return std::array{corner.row + along(kRowAxis, waterfall.rows),
                      corner.col + along(kColAxis, waterfall.cols)};
  };
  return {{corner.row + rows.first, corner.col + cols.first},
          {rows.step, cols.step},
          {corner.row, corner.col},
          {corner.row + waterfall.rows, corner.col + waterfall.cols},
          bound(&Range::low),
          bound(&Range::high)};
}

Origin origin_of(const WaterfallGroup& group, int pol, const PipelineBatch& batch, int image,
                 std::span<const Coordinates> axes) {
  const ImageTrace& trace = batch.geometry.traces()[image];
  Layout unturned = batch.layout();
  unturned.shape = viewed(unturned.shape, trace.origin.view);
  const std::optional<int> channel =
      stored_corner(batch, trace, kRowAxis, unturned.shape.rows, group.channels.count);
  const std::optional<int> stored_time =
      stored_corner(batch, trace, kColAxis, unturned.shape.cols, group.times_jd.size());
  // The corner's indices refer to the file that holds it, whatever was selected or joined.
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
                    batch, trace,
                    {group.channels.first, segment->times.first + time - stored_time.value_or(0)},
                    group.layout().shape)};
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
