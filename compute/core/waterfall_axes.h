// Where a waterfall from a file lies in frequency, in time and in its observation.

#pragma once

#include <compare>
#include <optional>

#include "core/axis.h"

namespace rfiscope {

struct WaterfallAxes {
  /// The baselines of one Window observed the same frequencies together.
  struct Window {
    int series = 0;
    int spw = 0;
    int variant = 0;

    auto operator<=>(const Window&) const = default;
  };

  Axis frequencies_hz;
  Axis times_jd;
  int first_channel = 0;         ///< The number of the first row in the file's spectral window.
  std::optional<Window> window;  ///< Unset for data without baselines.
  bool is_auto = false;

  Span channels() const { return {first_channel, frequencies_hz.size()}; }
  /// Whether the samples of both waterfalls are at the same places of the same Window.
  bool lines_up_with(const WaterfallAxes& other) const {
    return window == other.window && first_channel == other.first_channel &&
           frequencies_hz == other.frequencies_hz && times_jd == other.times_jd;
  }
};

}  // namespace rfiscope
