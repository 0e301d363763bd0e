#include "observation/selection/ranges.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>

#include "core/error.h"
#include "core/text.h"
#include "core/utc.h"

namespace rfiscope {
namespace {

using Unit = Interval::Unit;

constexpr double kFar = 1e300;

/// One end of a range. An open one has no number.
struct End {
  std::optional<PreciseCoordinate> number;
  std::string unit;
};

using EndParser = std::function<std::optional<End>(const std::string&)>;

std::optional<End> parse_quantity(const std::string& text) {
  if (text.empty()) return End{};
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const std::optional<double> number = parse_number(text.substr(0, digits));
  const std::string unit = trimmed(text.substr(digits));
  if (!number || *number < 0 ||
      !std::ranges::all_of(unit, [](char c) { return c >= 'a' && c <= 'z'; })) {
    return std::nullopt;
  }
  // Parse again, for the digits of a Julian date that a double cannot hold.
  PreciseCoordinate precise = *number;
  if (const auto [end, problem] = std::from_chars(text.data(), text.data() + digits, precise);
      end != text.data() + digits || problem != std::errc())
    precise = *number;
  return End{precise, unit};
}

/// "19:20" or "19:20:07.5", in seconds.
std::optional<double> parse_clock(const std::string& text) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() < 2 || parts.size() > 3) return std::nullopt;
  const auto hours = parse_whole(parts[0], 24);
  const auto minutes = parse_whole(parts[1], 59);
  const auto seconds = parts.size() == 3 ? parse_number(parts[2]) : 0.0;
  if (!hours || !minutes || !seconds || *seconds < 0 || *seconds >= 61) return std::nullopt;
  return static_cast<double>(3600 * *hours + 60 * *minutes) + *seconds;
}

std::optional<End> parse_moment(std::string text) {
  for (const std::string_view zone : {"utc", "z"}) {
    if (text.ends_with(zone)) text.erase(text.size() - zone.size());
  }
  if (const auto clock = parse_clock(text)) return End{clock, "clock"};
  const std::size_t gap = text.find_first_of("t ");
  const auto date = parse_date(text.substr(0, gap));
  const auto clock = gap != std::string::npos ? parse_clock(text.substr(gap + 1)) : std::nullopt;
  if (date && clock) return End{PreciseCoordinate{*date} + *clock / kDaySeconds, "date"};
  return parse_quantity(text);
}

/// Tries every dash, since dates and exponents have them too. An index such as "5ch" needs none.
std::optional<std::array<End, 2>> parse_ends(const std::string& typed, const EndParser& parse) {
  const std::string text = lower_case(trimmed(typed));
  for (const std::string_view dash : {"..", "~", "–", "-"}) {
    for (auto at = text.find(dash); at != std::string::npos; at = text.find(dash, at + 1)) {
      auto low = parse(trimmed(text.substr(0, at)));
      auto high = parse(trimmed(text.substr(at + dash.size())));
      if (!low || !high || (!low->number && !high->number)) continue;
      if (low->number && high->number && low->unit.empty() != high->unit.empty()) {
        // One unit may serve both ends, but not in "900-1.4GHz" or "19:20-25".
        const std::string unit = low->unit + high->unit;
        const bool doubtful = *low->number > *high->number && unit != "mhz";
        if (doubtful || unit == "clock" || unit == "date") return std::nullopt;
      }
      if (low->unit.empty()) low->unit = high->unit;
      if (high->unit.empty()) high->unit = low->unit;
      return {{*low, *high}};
    }
  }
  const std::optional<End> only = parse(text);
  if (only && (only->unit == "ch" || only->unit == "int")) return {{*only, *only}};
  return std::nullopt;
}

struct Meaning {
  Unit unit;
  double scale = 1;
  double zero = 0;
};

std::optional<Interval> interval_of(const std::array<End, 2>& ends,
                                    const std::map<std::string, Meaning>& units) {
  if (!units.contains(ends[0].unit) || !units.contains(ends[1].unit)) return std::nullopt;
  const auto value = [&](const End& end, PreciseCoordinate open) {
    const Meaning& meaning = units.at(end.unit);
    return end.number ? *end.number * meaning.scale + meaning.zero : open;
  };
  Interval interval{units.at(ends[0].unit).unit, value(ends[0], -kFar), value(ends[1], kFar)};
  // A date and a Julian date may be the ends of one range.
  const auto kind = [](Unit unit) { return unit == Unit::utc_date ? Unit::coordinate : unit; };
  if (kind(units.at(ends[1].unit).unit) != kind(interval.unit)) return std::nullopt;
  if (interval.high < interval.low && interval.unit != Unit::seconds_of_day) {
    std::swap(interval.low, interval.high);
  }
  return interval;
}

}  // namespace

std::optional<Interval> Interval::parse_frequencies(const std::string& text) {
  static const std::map<std::string, Meaning> units{
      {"", {Unit::coordinate, 1e6}},    {"hz", {Unit::coordinate}},
      {"khz", {Unit::coordinate, 1e3}}, {"mhz", {Unit::coordinate, 1e6}},
      {"ghz", {Unit::coordinate, 1e9}}, {"ch", {Unit::index}}};
  std::string dashed = text;
  std::ranges::replace(dashed, ':', '~');
  const auto ends = parse_ends(dashed, parse_quantity);
  if (auto interval = ends ? interval_of(*ends, units) : std::nullopt) {
    interval->slack =
        6e-10 * static_cast<double>(interval->high < kFar ? interval->high : interval->low);
    return interval;
  }
  return std::nullopt;
}

Interval Interval::of_frequencies(const std::string& text) {
  if (text.empty()) return {};
  if (const std::optional<Interval> interval = parse_frequencies(text)) return *interval;
  throw UsageError(
      "--freq is '{}'; expected one range, such as 120-140 (MHz), 1.2-1.4GHz or 0-1023ch.", text);
}

Interval Interval::of_times(const std::string& text) {
  if (text.empty()) return {};
  static const std::map<std::string, Meaning> units{{"jd", {Unit::coordinate}},
                                                    {"date", {Unit::utc_date}},
                                                    {"mjd", {Unit::coordinate, 1, kMjdZero}},
                                                    {"ms", {Unit::seconds_from_start, 1e-3}},
                                                    {"s", {Unit::seconds_from_start}},
                                                    {"min", {Unit::seconds_from_start, 60}},
                                                    {"h", {Unit::seconds_from_start, 3600}},
                                                    {"clock", {Unit::seconds_of_day}},
                                                    {"int", {Unit::index}}};
  if (auto ends = parse_ends(text, parse_moment)) {
    auto& [low, high] = *ends;
    for (End& end : *ends) {
      if (end.unit.empty() && end.number.value_or(kFar) > 2e6) end.unit = "jd";
    }
    if (low.unit == "date" && high.unit == "clock") {
      const PreciseCoordinate same_day =
          std::floor(*low.number - 0.5) + 0.5 + *high.number / kDaySeconds;
      high = {same_day < *low.number ? same_day + 1 : same_day, "date"};
    }
    if (const auto interval = interval_of(*ends, units)) return *interval;
  }
  throw UsageError(
      "--time is '{}'; expected one range, such as 19:20-19:25 (UTC), 2458116.30-2458116.31, "
      "0-60s from the start, or 0-99int to count integrations.",
      text);
}

Interval Interval::placed_in(PreciseCoordinate first_jd, double last_jd, TimeScale scale) const {
  if (unit == Unit::seconds_from_start)
    return {Unit::coordinate, first_jd + low / kDaySeconds, first_jd + high / kDaySeconds};
  const double ahead = scale.days_ahead(last_jd);
  if (unit == Unit::utc_date) return {Unit::coordinate, low + ahead, high + ahead};
  if (unit != Unit::seconds_of_day) return *this;

  // An open end reaches to the end of the observation, so only the other must fall within it.
  const Range observed{static_cast<double>(first_jd) - ahead, last_jd - ahead};
  const auto from = static_cast<double>(low > -kFar ? low : high) / kDaySeconds;
  double to = high < kFar ? static_cast<double>(high) / kDaySeconds : from;
  if (to < from) ++to;
  const double first_day = std::ceil(observed.low - 0.5 - to - 1e-8) + 0.5;
  const double last_day = std::floor(observed.high - 0.5 - from + 1e-8) + 0.5;
  if (last_day > first_day) {
    throw Error("--time matches on {} and on {}; give the date, as in {}T{}.", utc_date(first_day),
                utc_date(last_day), utc_date(first_day), utc_clock(first_day + from));
  }
  const PreciseCoordinate day =
      PreciseCoordinate{std::round(observed.at(0.5) - 0.5 - (from + to) / 2) + 0.5} + ahead;
  return {Unit::coordinate, low > -kFar ? day + from : -kFar, high < kFar ? day + to : kFar};
}

Span Interval::of(const Axis& axis, std::int64_t before) const {
  if (unit != Unit::index && !axis.known()) return {};
  const auto coordinate = [&](int i) {
    return unit == Unit::index ? static_cast<PreciseCoordinate>(before + i) : axis.exact(i);
  };
  const double step = axis.size() > 1 ? std::abs(axis.step_to(1)) : 0;
  const double reach = unit == Unit::index ? 0 : step > 0 ? std::min(slack, step / 3) : slack;
  const auto below = [&](int i) { return coordinate(i) < low - reach; };
  const auto above = [&](int i) { return coordinate(i) > high + reach; };
  const auto inside = [&](int i) { return !below(i) && !above(i); };
  const auto indices = std::views::iota(0, axis.size());
  const auto count_while = [&](auto holds) {
    return static_cast<int>(std::ranges::partition_point(indices, holds) - indices.begin());
  };
  if (unit != Unit::index && !axis.sorted()) {
    const auto first = static_cast<int>(std::ranges::find_if(indices, inside) - indices.begin());
    const Span span{first, static_cast<int>(std::ranges::count_if(indices, inside))};
    if (std::ranges::all_of(std::views::iota(span.first, span.end()), inside)) return span;
    throw Error(
        "The channels within --freq are not neighbours in the file; select them by number, as in "
        "0-99ch.");
  }
  const bool falls = unit != Unit::index && axis.descends();
  const int first = count_while([&](int i) { return falls ? above(i) : below(i); });
  return {first, count_while([&](int i) { return falls ? !below(i) : !above(i); }) - first};
}

std::optional<Range> parse_whole_range(const std::string& text) {
  if (const auto only = parse_whole(text, INT32_MAX))
    return Range{static_cast<double>(*only), static_cast<double>(*only)};
  const auto ends = parse_ends(text, parse_quantity);
  const auto interval = ends ? interval_of(*ends, {{"", {Unit::index}}}) : std::nullopt;
  // "-1" is more likely a mistake than the open range up to 1.
  if (!interval || interval->low < 0) return std::nullopt;
  return Range{static_cast<double>(interval->low), static_cast<double>(interval->high)};
}

}  // namespace rfiscope
