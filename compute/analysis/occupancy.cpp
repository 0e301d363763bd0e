#include "analysis/occupancy.h"

#include <set>

#include "core/wide.h"

namespace rfiscope {

RFISCOPE_WIDE Occupancy occupancy_of(const Tile& tile, const MaskBits* masks, MaskBits counted) {
  const Region own = tile.own_within();
  Occupancy all{0, own.shape().samples()};
  for (int row = own.rows.first; row < own.rows.end(); ++row) {
    const std::span line(masks + tile.held.shape().offset({row, own.cols.first}), own.cols.count);
    int labelled = 0;
#pragma omp simd reduction(+ : labelled)
    for (int col = 0; col < own.cols.count; ++col) labelled += (line[col] & counted) != 0 ? 1 : 0;
    all.labelled += labelled;
  }
  return all;
}

void OccupancyTables::add(const WaterfallGroup& group, const MaskBits* masks, MaskBits counted) {
  const auto [shape, held, own, measures] = group.place();
  const WaterfallGroup& whole = group.whole();
  const Axis& hertz = whole.frequencies_hz;
  std::vector<int> by_time(own.cols.count);
  Occupancy all;
  // The keys come in order, so each is found next to the last.
  auto channel = channels.begin();
  for (int row = own.rows.first; row < own.rows.end(); ++row) {
    const MaskBits* line =
        masks + held.shape().offset({row - held.rows.first, own.cols.first - held.cols.first});
    Occupancy in_row{0, own.cols.count};
    for (int time = 0; time < own.cols.count; ++time) {
      const int flagged = (line[time] & counted) != 0 ? 1 : 0;
      in_row.labelled += flagged;
      by_time[time] += flagged;
    }
    all.merge(in_row);
    const int first = row - row % entry_width(shape.rows);
    channel =
        channels.try_emplace(channel, {whole.spw, whole.channels.first + first,
                                       hertz.known() ? std::optional(hertz[first]) : std::nullopt});
    channel++->second.merge(in_row);
  }
  const double to_utc = -whole.time_scale.days_ahead(whole.times_jd.front());
  auto time = times.begin();
  for (int col = own.cols.first; col < own.cols.end(); ++col) {
    time = times.try_emplace(time,
                             {whole.times_jd.known(),
                              whole.times_jd.exact(col - col % entry_width(shape.cols)) + to_utc});
    time++->second.merge({by_time[col - own.cols.first], own.rows.count});
  }
  for (const int antenna : std::set{group.baseline.ant1, group.baseline.ant2}) {
    if (antenna >= 0) antennas[antenna].merge(all);
  }
}

}  // namespace rfiscope
