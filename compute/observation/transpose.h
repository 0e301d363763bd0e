// Turns waterfalls from (time, channel), as files store them, into (channel, time).

#pragma once

#include "catalogue/reader.h"

namespace rfiscope {

/// `shape` is that of the images.
void transpose_spectra(Destination spectra, Shape shape, int waterfalls, Destination images);

}  // namespace rfiscope
