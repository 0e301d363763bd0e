#include "core/utc.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>

namespace rfiscope {
namespace {

std::tm calendar(double seconds) {
  constexpr double kYear9999 = 2.5e11;
  const auto whole =
      static_cast<std::time_t>(std::clamp(std::floor(seconds), -kYear9999, kYear9999));
  std::tm fields{};
  gmtime_r(&whole, &fields);
  return fields;
}

}  // namespace

std::string utc_date(double jd) {
  const std::tm day = calendar(std::round(unix_seconds(jd)));
  return fmt::format("{:04}-{:02}-{:02}", day.tm_year + 1900, day.tm_mon + 1, day.tm_mday);
}

std::string utc_clock(double jd, int decimals) {
  const double scale = std::pow(10.0, decimals);
  const double ticks = std::round(unix_seconds(jd) * scale);
  const double seconds = std::floor(ticks / scale);
  const std::tm time = calendar(seconds);
  std::string clock = fmt::format("{:02}:{:02}:{:02}", time.tm_hour, time.tm_min, time.tm_sec);
  if (decimals == 0) return clock;
  return fmt::format("{}.{:0{}.0f}", clock, ticks - seconds * scale, decimals);
}

}  // namespace rfiscope
