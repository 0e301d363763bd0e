#include "observation/selection/bands.h"

#include <set>

#include "catalogue/transmitters.h"
#include "core/error.h"
#include "core/text.h"

namespace rfiscope {

std::vector<Interval> parse_band(const std::string& text) {
  if (const auto interval = Interval::parse_frequencies(text)) return {*interval};
  const std::string wanted = lower_case(trimmed(text));
  std::vector<Interval> intervals;
  std::vector<std::string> names;
  for (const auto& [name, hertz] : *built_in_transmitters()) {
    names.push_back(lower_case(name));
    if (lower_case(name + ' ').starts_with(wanted + ' '))
      intervals.push_back({Interval::Unit::coordinate, hertz.low, hertz.high, 0});
  }
  if (!intervals.empty()) return intervals;
  if (wanted.empty() || std::isdigit(static_cast<unsigned char>(wanted.front())) != 0)
    throw Error("expected a range, such as 120-140 (MHz), 1.2-1.4GHz or 0-1023ch.");
  throw Error("{}", suggest(text, names));
}

std::vector<int> rows_in_bands(std::span<const std::string> bands, const WaterfallAxes& axes) {
  const Axis& hertz = axes.frequencies_hz;
  std::set<int> rows;
  for (const std::string& text : bands) {
    for (const Interval& band : parse_band(text)) {
      const bool numbered = band.unit == Interval::Unit::index;
      const PreciseCoordinate half = numbered ? 0 : std::abs(hertz.spacing()) / 2;
      const PreciseCoordinate middle = (band.low + band.high) / 2;
      const PreciseCoordinate low = std::min(band.low - (numbered ? 0 : band.slack), middle - half);
      const PreciseCoordinate high =
          std::max(band.high + (numbered ? 0 : band.slack), middle + half);
      for (int row = 0; row < hertz.size(); ++row) {
        const PreciseCoordinate place = numbered ? axes.first_channel + row : hertz.exact(row);
        if (place >= low && place <= high) rows.insert(row);
      }
    }
  }
  return {rows.begin(), rows.end()};
}

}  // namespace rfiscope
