#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/pipeline.h"
#include "engine/device.h"

namespace rfiscope::bench {

/// The median of `repeats` results of `measure`, after two that warm up.
double median_of(int repeats, const std::function<double()>& measure);
double milliseconds_of(const std::function<void()>& work);

struct Images {
  Layout layout;
  int count = 0;
  bool marked = true;  ///< Whether labels and invalid samples go along.
  int pols = 1;        ///< Of each baseline.
};

/// Runs the engine as export does, on images that are on the device already.
double engine_ms(Device device, const Pipeline& pipeline, const Images& images, int repeats);

/// From a move of a key's slider until the window has drawn its result.
struct SliderTimes {
  double whole_ms;
  double own_ms;  ///< Less the time in which the X server takes its copy of the window.
  double compute_ms;
  std::string status;  ///< What the status bar says.
};
SliderTimes slider_ms(Device device, int side, int repeats, const std::string& key);

/// Lets a monkey loose, and prints the memory, the holds of the GUI thread, and the idle CPU time.
void endure(Device device, int seconds, int seed);

/// From opening the file until the waterfall of one baseline's first polarisation is in memory.
double first_waterfall_ms(const Path& file, const std::string& baseline);
/// From opening the file until every waterfall has been in memory, as export has them.
double pass_ms(const Path& file);

}  // namespace rfiscope::bench
