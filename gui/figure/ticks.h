// Chooses the ticks and labels of axes. `most` is always the greatest number of ticks wanted.

#pragma once

#include <QString>

#include <vector>

#include "core/axis.h"

namespace rfiscope::gui {

struct Tick {
  double share = 0;  ///< The position along the axis, from 0 at its low end to 1.
  QString label;
};

struct Scale {
  QString title;
  std::vector<Tick> ticks;

  void reverse() {
    for (Tick& tick : ticks) tick.share = 1 - tick.share;
  }
};

/// Returns ticks at round numbers, at least `finest` apart.
std::vector<Tick> round_ticks(Range range, int most, double finest = 0);

/// Returns one end of a range, with as many digits as its width calls for.
QString end_label(double end, Range range);

/// `view` is in indices of the names.
Scale name_scale(const QString& title, std::span<const std::string> names, Range view, int most);

// Below, `view` is in samples, where sample 0 reaches from 0 to 1.
Scale index_scale(const QString& title, Range view, int most);
Scale frequency_scale(const Axis& hertz, Range view, int most);
Scale time_scale(const Axis& jd, Range view, int most);

/// How many decimals of a second tell neighbouring times apart.
int clock_decimals(double step_seconds);

}  // namespace rfiscope::gui
