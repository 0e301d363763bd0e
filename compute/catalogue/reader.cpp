#include "catalogue/reader.h"

namespace rfiscope {

int Reader::repeat_of(int track, int time) const {
  if (catalogue_.variants.empty()) return 0;
  const BaselineTrack& own = catalogue_.tracks[track];
  const double jd = catalogue_.times_of(own)[time];
  int earlier = 0;
  for (const BaselineTrack& other : catalogue_.tracks_of(own.band, own.baseline)) {
    const Axis& times = catalogue_.times_of(other);
    const Span same = times_between(times, {jd, jd});
    const auto number = static_cast<int>(&other - catalogue_.tracks.data());
    if (same.count > 0 && times[same.first] == jd &&
        row_of(number, same.first) < row_of(track, time))
      ++earlier;
  }
  return earlier;
}

}  // namespace rfiscope
