#include "gui/figure/ticks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/utc.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

double round_step(double least) {
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade >= least) return factor * decade;
  }
  return 10 * decade;
}

double clock_step(double least) {
  constexpr std::array kSteps{1,   2,   5,    10,   15,   30,    60,    120,  300,
                              600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
  if (least <= 0.5) return round_step(least);
  const auto* step = std::ranges::find_if(kSteps, [&](int seconds) { return seconds >= least; });
  return step != kSteps.end() ? *step
                              : kDaySeconds * std::max(1.0, round_step(least / kDaySeconds));
}

std::vector<double> multiples(double step, Range range) {
  constexpr int kMost = 100;
  std::vector<double> values;
  const double first = std::ceil(std::min(range.low, range.high) / step);
  for (int i = 0; i < kMost && (first + i) * step <= std::max(range.low, range.high); ++i) {
    values.push_back((first + i) * step + 0.0);
  }
  return values;
}

QString number_label(double value, double step) {
  const bool extreme = step >= 1e5 || (step < 1e-4 && std::abs(value) < 1e-2);
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  QString label = QString::number(value, extreme ? 'g' : 'f', extreme ? 3 : decimals);
  label.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-");
  return label.startsWith('-') ? label.replace(0, 1, QChar(0x2212)) : label;
}

Range coordinates(const Axis& axis, Range view) {
  return {axis.at(view.low - 0.5), axis.at(view.high - 0.5)};
}

double share_of(const Axis& axis, Range view, double coordinate) {
  return view.share_of(axis.position_of(coordinate) + 0.5);
}

/// Whether no sample is near the coordinate, as between two scans.
bool in_gap(const Axis& axis, double coordinate, double step) {
  const int nearest =
      std::clamp(static_cast<int>(std::lround(axis.position_of(coordinate))), 0, axis.size() - 1);
  const auto distance = [&](int to) {
    return to < 0 || to >= axis.size() ? INFINITY : std::abs(axis[to] - axis[nearest]);
  };
  const double spacing = std::min(distance(nearest - 1), distance(nearest + 1));
  return std::abs(axis[nearest] - coordinate) > std::max(spacing, step / 100);
}

/// The time that the view's samples cover, leaving out gaps.
double covered_days(const Axis& jd, Range view) {
  std::vector<double> steps;
  for (int i = 0; i < 15; ++i) {
    const double position = std::floor(view.at(i / 15.0));
    steps.push_back(jd.at(position + 1) - jd.at(position));
  }
  std::ranges::sort(steps);
  return steps[steps.size() / 2] * view.width();
}

}  // namespace

std::vector<Tick> round_ticks(Range range, int most, double finest) {
  const double step = std::max(finest, round_step(range.width() / std::max(most, 2)));
  std::vector<Tick> ticks;
  for (const double value : multiples(step, range)) {
    ticks.push_back({range.share_of(value), number_label(value, step)});
  }
  return ticks;
}

QString end_label(double end, Range range) {
  return number_label(end, round_step(range.width() / 50));
}

Scale name_scale(const QString& title, std::span<const std::string> names, Range view, int most) {
  Scale scale{title};
  for (const double index : multiples(std::ceil(view.width() / std::max(most, 2)), view)) {
    if (index >= 0 && index < static_cast<double>(names.size()))
      scale.ticks.push_back({view.share_of(index), qt(names[static_cast<std::size_t>(index)])});
  }
  return scale;
}

Scale index_scale(const QString& title, Range view, int most) {
  return {title, round_ticks({view.low - 0.5, view.high - 0.5}, most, 1)};
}

Scale frequency_scale(const Axis& hertz, Range view, int most) {
  if (!hertz.known() || !hertz.sorted()) return index_scale("channel", view, most);
  Scale scale{"frequency (MHz)"};
  if (hertz.size() == 1)
    return {scale.title, {{0.5, QString::number(hertz.front() / 1e6, 'g', 7)}}};
  const Range shown = coordinates(hertz, view);
  if (shown.width() == 0) return index_scale("channel", view, most);  // One frequency, repeated.
  const double step = round_step(std::abs(shown.width()) / std::max(most, 2));
  for (const double value : multiples(step, shown)) {
    if (in_gap(hertz, value, step)) continue;
    scale.ticks.push_back({share_of(hertz, view, value), number_label(value / 1e6, step / 1e6)});
  }
  return scale;
}

int clock_decimals(double step_seconds) {
  // A Julian date in double precision resolves about 40 microseconds.
  return std::clamp(-static_cast<int>(std::floor(std::log10(std::max(step_seconds, 1e-9)))), 0, 4);
}

Scale time_scale(const Axis& jd, Range view, int most) {
  if (!jd.known() || !jd.monotonic()) return index_scale("time step", view, most);
  Scale scale{qt(utc_date(jd.front()) + " UTC")};
  if (jd.size() == 1) return {scale.title, {{0.5, qt(utc_clock(jd.front()))}}};
  const Range days = coordinates(jd, view);
  const double span = std::max(covered_days(jd, view), days.width() / 10) * kDaySeconds;
  const double step = clock_step(std::max(1e-4, span / std::max(most, 2)));
  for (const double seconds : multiples(step, {unix_seconds(days.low), unix_seconds(days.high)})) {
    const double time = julian_date(seconds);
    if (in_gap(jd, time, step / kDaySeconds)) continue;
    QString label =
        qt(step >= kDaySeconds ? utc_date(time) : utc_clock(time, clock_decimals(step)));
    if (step >= 60 && step < kDaySeconds) label.chop(3);
    scale.ticks.push_back({share_of(jd, view, time), label});
  }
  if (std::ssize(scale.ticks) > std::max(1, most / 4)) return scale;
  // Nearly all round times fell into gaps, so evenly spaced samples are labelled instead.
  scale.ticks.clear();
  for (const double index :
       multiples(std::ceil(view.width() / std::max(most, 2)), {view.low - 0.5, view.high - 0.5})) {
    scale.ticks.push_back(
        {view.share_of(index + 0.5), qt(utc_clock(jd.at(index), clock_decimals(step)))});
  }
  return scale;
}

}  // namespace rfiscope::gui
