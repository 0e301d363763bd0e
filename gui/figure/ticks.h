#pragma once

#include <QString>

#include <vector>

#include "core/axis.h"

namespace rfiscope::gui {

struct Tick {
  double share = 0;  ///< Of the range, from its low end.
  QString label;
};

struct Scale {
  QString title;
  std::vector<Tick> ticks;

  void reverse() {
    for (Tick& tick : ticks) tick.share = 1 - tick.share;
  }
};

/// Round numbers, `most` of them at most, and no closer than `finest`.
std::vector<Tick> round_ticks(Range range, int most, double finest = 0);

/// `view` is in indices of the names.
Scale name_scale(const QString& title, std::span<const std::string> names, Range view, int most);

// In these, `view` counts samples, with the first reaching from 0 to 1.
Scale index_scale(const QString& title, Range view, int most);
Scale frequency_scale(const Axis& hertz, Range view, int most);
Scale time_scale(const Axis& jd, Range view, int most);

/// How many decimals of a second tell neighbouring times apart.
int clock_decimals(double step_seconds);

}  // namespace rfiscope::gui
