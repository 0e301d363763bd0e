// Parses the ranges of --freq, --time, --spw and --scan, and finds them on an axis.

#pragma once

#include <optional>
#include <string>

#include "core/axis.h"
#include "core/time_scale.h"

namespace rfiscope {

/// A closed interval of an axis. The default covers all of any axis.
struct Interval {
  enum class Unit : std::uint8_t {
    index,
    coordinate,  ///< Hertz, or a Julian date on the file's time scale.
    utc_date,    ///< A Julian date in UTC.
    seconds_from_start,
    seconds_of_day,
  };

  Unit unit = Unit::index;
  PreciseCoordinate low = -1e300;
  PreciseCoordinate high = 1e300;
  /// The tolerance at each end, so that a value copied from `info` matches: that prints times to a
  /// millisecond (the default, in days) and frequencies to ten digits.
  double slack = 6e-4 / 86400;

  /// Both parsers throw a UsageError.
  static Interval of_frequencies(const std::string& text);
  static Interval of_times(const std::string& text);
  /// Like `of_frequencies`, but returns nothing for an empty or a wrong text.
  static std::optional<Interval> parse_frequencies(const std::string& text);

  /// Converts UTC dates, times of day and offsets from the start to the file's Julian dates.
  Interval placed_in(PreciseCoordinate first_jd, double last_jd, TimeScale scale) const;
  /// Returns the indices inside the interval. `before` counts the samples of earlier joined files.
  Span of(const Axis& axis, std::int64_t before = 0) const;
};

/// Parses "3" or "3-5".
std::optional<Range> parse_whole_range(const std::string& text);

}  // namespace rfiscope
