#include "analysis/occupancy.h"

#include <set>

namespace rfiscope {

void OccupancyTables::add(const WaterfallGroup& group, const MaskBits* masks, MaskBits counted) {
  const Shape shape = group.layout().shape;
  const Axis& hertz = group.frequencies_hz;
  std::vector<int> by_time(shape.cols);
  Occupancy all;
  // The keys come in order, so each is found next to the last.
  auto channel = channels.begin();
  for (int row = 0; row < shape.rows; ++row, masks += shape.cols) {
    Occupancy own{0, shape.cols};
    for (int time = 0; time < shape.cols; ++time) {
      const int flagged = (masks[time] & counted) != 0 ? 1 : 0;
      own.labelled += flagged;
      by_time[time] += flagged;
    }
    all.merge(own);
    channel =
        channels.try_emplace(channel, {group.spw, group.channels.first + row,
                                       hertz.known() ? std::optional(hertz[row]) : std::nullopt});
    channel++->second.merge(own);
  }
  const Axis utc = group.shown_axis(kColAxis);
  auto time = times.begin();
  for (int col = 0; col < shape.cols; ++col) {
    time = times.try_emplace(time, {utc.known(), utc.exact(col)});
    time++->second.merge({by_time[col], shape.rows});
  }
  for (const int antenna : std::set{group.baseline.ant1, group.baseline.ant2}) {
    if (antenna >= 0) antennas[antenna].merge(all);
  }
}

}  // namespace rfiscope
