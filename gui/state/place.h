// Names a waterfall in a way that outlasts a change of the selection.

#pragma once

#include "observation/observation.h"

namespace rfiscope::gui {

struct Place {
  static Place of(const WaterfallGroup& group, int pol);

  /// Returns the waterfall that is most like it. Another baseline is taken only if its own is gone.
  WaterfallId in(const Observation& observation) const;

  int series = 0;
  Baseline baseline;
  int index = 0;
  int spw = 0;
  std::string pol;
};

}  // namespace rfiscope::gui
