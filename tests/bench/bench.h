#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/pipeline.h"
#include "engine/device.h"

namespace rfiscope::bench {

/// The median of `repeats` results of `measure`, after two that warm up.
double median_of(int repeats, const std::function<double()>& measure);
double milliseconds_of(const std::function<void()>& work);

/// Runs the engine as export does, on complex images that are on the device already.
double engine_ms(Device device, const Pipeline& pipeline, Shape shape, int images, int repeats);

/// From a move of the rotation's slider until the window has drawn its result.
struct SliderTimes {
  double whole_ms;
  std::string status;  ///< What the status bar says.
};
SliderTimes slider_ms(Device device, int side, int repeats);

}  // namespace rfiscope::bench
