#include "core/utc.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

#include "core/text.h"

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

std::optional<double> parse_date(std::string_view text) {
  namespace chrono = std::chrono;
  const std::vector<std::string> parts = split(text, '-');
  if (parts.size() != 3 || parts[0].size() != 4) return std::nullopt;
  const auto part = [&](int i) {
    return static_cast<int>(parse_whole(parts[i], i == 0 ? 9999 : 31).value_or(0));
  };
  const auto date = chrono::year(part(0)) / part(1) / part(2);
  if (!date.ok() || part(0) == 0) return std::nullopt;
  return julian_date(kDaySeconds *
                     static_cast<double>(chrono::sys_days(date).time_since_epoch().count()));
}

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
