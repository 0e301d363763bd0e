// Reads dynamic spectra as e-Callisto writes them: an image of (frequency, time), and a table with
// its true axes, since the channels are uneven.

#include <mutex>
#include <ranges>

#include "core/text.h"
#include "core/utc.h"
#include "formats/fits/fits_file.h"
#include "formats/readers.h"

namespace rfiscope {
namespace {

class FitsImage final : public StoredArray {
 public:
  explicit FitsImage(const std::string& name) : fits_(name) {
    form_ = {.name = name, .shape = fits_.image_shape()};
    const auto bits = static_cast<int>(fits_.required("BITPIX"));
    if (bits > 0) form_.integers = {bits, bits > 8 && fits_.number("BZERO").value_or(0) == 0};
  }

  void read(const Box& box, void* numbers) const override {
    const std::scoped_lock lock(mutex_);
    fits_.read_image(box, static_cast<float*>(numbers));
  }

 private:
  FitsFile fits_;
  mutable std::mutex mutex_;
};

/// DATE-OBS is such as "2011/06/07", and TIME-OBS "06:24:00.213". Newer files may join the two.
PreciseCoordinate start_of_spectrum(const FitsFile& fits) {
  std::string date = fits.text("DATE-OBS");
  std::ranges::replace(date, '/', '-');
  const std::string clock = date.size() > 11 ? date.substr(11) : fits.text("TIME-OBS");
  const std::optional<double> day = parse_date(date.substr(0, 10));
  const std::vector<std::string> parts = split(clock, ':');
  double seconds = day && parts.size() == 3 ? 0 : NAN;
  for (const std::string& part : parts) seconds = 60 * seconds + parse_number(part).value_or(NAN);
  if (!day || std::isnan(seconds)) {
    throw Error("{} starts at '{} {}'; expected DATE-OBS and TIME-OBS such as 2011/06/07 06:24:00.",
                fits.name(), printable(fits.text("DATE-OBS")), printable(clock));
  }
  return PreciseCoordinate{*day} + seconds / kDaySeconds;
}

std::vector<double> axis_column(const FitsFile& fits, const char* column, std::int64_t length) {
  std::vector<double> all;
  for (const std::vector<double>& cell : fits.numbers(column))
    all.insert(all.end(), cell.begin(), cell.end());
  if (std::ssize(all) != length)
    throw Error("The column {} of {} has {} entries, but its image has {}.", column, fits.name(),
                all.size(), length);
  return all;
}

Axis time_axis(const std::string& file, PreciseCoordinate start,
               const std::vector<double>& seconds) {
  const auto count = static_cast<int>(seconds.size());
  const double step = count > 1 ? seconds[1] - seconds[0] : 1;
  std::vector<PreciseCoordinate> times;
  bool even = true;
  for (int i = 0; i < count; ++i) {
    if (!std::isfinite(seconds[i]) || (i > 0 && seconds[i] <= seconds[i - 1]))
      throw Error("The times of {} do not ascend.", file);
    even = even && std::abs(seconds[i] - seconds[0] - i * step) < step / 1000;
    times.push_back(start + seconds[i] / kDaySeconds);
  }
  return even ? Axis(count, times.front(), step / kDaySeconds) : Axis::precise(std::move(times));
}

}  // namespace

std::unique_ptr<Reader> open_dynamic_spectrum(FitsFile fits) {
  const Extents shape = fits.image_shape();
  const FitsFile primary(fits.name());
  if (!fits.go_to_extension(1) || fits.column_number("TIME") == 0 ||
      fits.column_number("FREQUENCY") == 0) {
    throw Error(
        "{} is a FITS image without a table of TIME and FREQUENCY; expected a dynamic spectrum.",
        fits.name());
  }
  Catalogue known{.name = fits.name(), .format = "callisto"};
  known.times_jd =
      time_axis(fits.name(), start_of_spectrum(primary), axis_column(fits, "TIME", shape[1]));
  std::vector<double> hertz = axis_column(fits, "FREQUENCY", shape[0]);
  for (double& frequency : hertz) frequency *= 1e6;
  known.bands = {{0, Axis(hertz)}};
  known.source = primary.text("OBJECT");
  // TELESCOP is "Radio Spectrometer" at every station.
  if (const std::string station = primary.text("INSTRUME"); !station.empty())
    known.telescope = station;
  return std::make_unique<ArrayReader>(std::move(known), ArrayAxes{.time = 1, .channel = 0},
                                       [name = fits.name()](ExpandedChunks& /*expanded*/) {
                                         return std::make_unique<FitsImage>(name);
                                       });
}

}  // namespace rfiscope
