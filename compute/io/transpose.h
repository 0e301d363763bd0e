#pragma once

#include "io/reader.h"

namespace rfiscope {

/// Room for samples, not yet filled.
struct HostSamples {
  Buffer<float> values;
  Buffer<Mark> marks;
  bool complex;

  HostSamples(std::int64_t samples, bool is_complex);

  Destination start() const { return {values.get(), marks.get(), complex}; }
};

/// Turns waterfalls that lie a spectrum at a time into (channel, time) images of this shape.
void transpose_spectra(Destination spectra, Shape shape, int waterfalls, Destination images);

}  // namespace rfiscope
