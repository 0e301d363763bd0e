#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/axis.h"

namespace rfiscope {

/// Antenna numbers as stored; -1 in data that have no baselines.
struct Baseline {
  int ant1 = -1;
  int ant2 = -1;

  bool known() const { return ant1 >= 0; }
  bool is_auto() const { return known() && ant1 == ant2; }
  Baseline reversed() const { return {ant2, ant1}; }
  auto operator<=>(const Baseline&) const = default;
};

/// "24-25".
std::string name_of(Baseline baseline);

/// A spectral window.
struct Band {
  int spw = 0;
  Axis frequencies_hz;
  std::vector<std::string> pols;
};

/// One baseline in one band: a waterfall for each of the band's polarisations.
struct Track {
  int band = 0;
  Baseline baseline;
  Axis times_jd;
  int index = 0;  ///< Tells apart the images of a plain array, which have no baselines.
};

/// What a file holds, known without reading its data.
struct Catalogue {
  std::string name;  ///< The path as it was given.
  std::string format;
  std::optional<std::string> telescope;
  bool complex = true;
  Axis times_jd;  ///< The distinct times of the whole file.
  std::vector<Band> bands;
  std::vector<Track> tracks;  ///< By band, then by baseline.
  std::map<int, std::string> antenna_names;

  std::vector<Baseline> baselines() const;
};

/// The name for a polarisation code of UVH5, UVFITS or UVFlag.
std::string polarisation_name(int code);

}  // namespace rfiscope
