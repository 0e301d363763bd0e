// The measurements that the benchmark program offers.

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
  bool marked = true;  ///< Whether the images have masks.
  int pols = 1;        ///< Polarisations per baseline.
};

/// Times the engine as an export runs it, on images that are already on the device.
double engine_ms(Device device, Pipeline pipeline, const Images& images, int repeats);

/// The times from moving a parameter's slider until the window has drawn the result.
struct SliderTimes {
  double whole_ms;
  double own_ms;  ///< Excludes the time that the X server takes to copy the window.
  double compute_ms;
  double first_ms;     ///< Until a draft is drawn, or else the whole frame.
  std::string status;  ///< What the status bar says.
};
SliderTimes slider_ms(Device device, int side, int repeats, const std::string& key);

/// The times from a change until the Network page is drawn.
struct NetworkTimes {
  double baseline_ms;
  double pipeline_ms;
  double compute_ms;  ///< The part of `pipeline_ms` before drawing.
  double threshold_ms;
};
NetworkTimes network_ms(Device device, int side, int repeats, const Path& model);

/// Drives the window with a Monkey, and prints memory use, GUI thread stalls and idle CPU time.
void endure(Device device, int seconds, int seed);

/// Times opening the file and reading the first polarisation of one baseline.
double first_waterfall_ms(const Path& file, const std::string& baseline);
/// Times opening the file and streaming every waterfall, as an export does.
double pass_ms(const Path& file);

struct FlaggingTimes {
  double whole_ms;
  double cached_ms;  ///< After a change of the sensitivity.
};

/// Runs the flag preset on one baseline of four polarisations, under a sky of so many times the
/// noise.
FlaggingTimes flagging_ms(Device device, int side, int repeats, double sky);

}  // namespace rfiscope::bench
