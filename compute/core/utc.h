#pragma once

#include <optional>
#include <string>

namespace rfiscope {

inline constexpr double kDaySeconds = 86400;
inline constexpr double kMjdZero = 2400000.5;  ///< As a Julian date.

/// Seconds since 1970, without leap seconds.
inline double unix_seconds(double jd) {
  return (jd - 2440587.5) * kDaySeconds;
}

inline double julian_date(double unix_seconds) {
  return unix_seconds / kDaySeconds + 2440587.5;
}

/// The start of the day that "2017-12-28" names, as a Julian date.
std::optional<double> parse_date(std::string_view text);

/// "2017-12-28".
std::string utc_date(double jd);
/// "19:18:32", or "19:18:32.16" with two decimals.
std::string utc_clock(double jd, int decimals = 0);

}  // namespace rfiscope
