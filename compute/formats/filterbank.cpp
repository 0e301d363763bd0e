#include "formats/filterbank.h"

#include <algorithm>

#include "core/error.h"
#include "core/utc.h"

namespace rfiscope {

double FilterbankHeader::number(const std::string& keyword) const {
  const auto found = numbers.find(keyword);
  if (found == numbers.end()) throw Error("The header of {} has no {}.", file, keyword);
  return found->second;
}

std::unique_ptr<Reader> open_filterbank(const FilterbankHeader& header, Catalogue known,
                                        const Extents& shape, ArrayOpener values,
                                        ArrayOpener labels) {
  if (shape.size() != 3)
    throw Error("The data of {} have the shape {}; expected (time, IF, channel).", header.file,
                text_of(shape));
  const auto channels = static_cast<int>(shape[2]);
  std::vector<double> hertz = header.listed_mhz;
  std::ranges::for_each(hertz, [](double& frequency) { frequency *= 1e6; });
  if (!hertz.empty() && std::ssize(hertz) != channels) {
    throw Error("{} lists {} frequencies for {} channels.", header.file, hertz.size(), channels);
  }
  // A time series has one channel, and need not give its width.
  const auto step_mhz = [&] { return channels == 1 ? 0 : header.number("foff"); };
  known.bands = {{0, hertz.empty() ? Axis(channels, 1e6 * header.number("fch1"), 1e6 * step_mhz())
                                   : Axis(hertz)}};

  const double seconds = header.number("tsamp");
  if (!(seconds > 0))
    throw Error("{} has a tsamp of {}; expected more than 0.", header.file, seconds);
  known.times_jd = {static_cast<int>(shape[0]),
                    PreciseCoordinate{header.number("tstart")} + kMjdZero, seconds / kDaySeconds};
  known.name = header.file;
  known.source = header.source;
  if (header.numbers.contains("telescope_id")) {
    known.telescope = fmt::format("telescope_id {:g}", header.number("telescope_id"));
  }
  return std::make_unique<ArrayReader>(std::move(known),
                                       ArrayAxes{.time = 0, .channel = 2, .pol = 1},
                                       std::move(values), std::move(labels));
}

}  // namespace rfiscope
