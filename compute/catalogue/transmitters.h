// Tables of known transmitters and their bands, which put names to RFI.

#pragma once

#include <optional>

#include "core/axis.h"
#include "core/files.h"

namespace rfiscope {

struct Transmitter {
  std::string name;
  Range frequencies_hz;

  /// Returns the channels whose centres lie in the band; none unless the axis is sorted.
  Span channels_in(const Axis& hertz) const;
};

using Transmitters = std::vector<Transmitter>;

/// Reads a CSV file with the columns name, low_mhz and high_mhz, or else the built-in table.
std::shared_ptr<const Transmitters> load_transmitters(const std::optional<Path>& path);
const std::shared_ptr<const Transmitters>& built_in_transmitters();

/// Lists the transmitters at a frequency, as in "Aircraft DME, ADS-B".
std::string transmitters_at(const Transmitters& all, double frequency_hz);

}  // namespace rfiscope
