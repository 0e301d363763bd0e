#include "formats/library_versions.h"

#include <fitsio.h>
#include <fmt/format.h>
#include <hdf5.h>

#include <cmath>

#include "formats/ms/table.h"

namespace rfiscope {

std::vector<std::pair<std::string, std::string>> library_versions() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  H5get_libversion(&major, &minor, &patch);
  float cfitsio = 0;  // It writes 4.6.3 as 4.0603.
  const auto digits = std::lround(10'000 * fits_get_version(&cfitsio));
  return {{"casacore", ms::casacore_version()},
          {"cfitsio", fmt::format("{}.{}.{}", digits / 10'000, digits / 100 % 100, digits % 100)},
          {"hdf5", fmt::format("{}.{}.{}", major, minor, patch)}};
}

}  // namespace rfiscope
