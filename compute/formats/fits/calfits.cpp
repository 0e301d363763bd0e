// Reads the flags of pyuvdata's calfits files, as both values and labels.

#include <mutex>
#include <numeric>

#include "core/text.h"
#include "formats/fits/fits_file.h"
#include "formats/readers.h"

namespace rfiscope {
namespace {

/// The flags as (antenna, channel, time, Jones term), with the antennas in ascending order. The
/// file has (antenna, window, channel, time, Jones term, quantity).
class CalibrationFlags final : public StoredArray {
 public:
  /// `places` has each antenna's index in the file.
  CalibrationFlags(const std::string& name, std::vector<int> places)
      : fits_(name), places_(std::move(places)) {
    // Gains are stored as real part, imaginary part and flag. Delays have their flags apart.
    const bool gains = fits_.text("CALTYPE") == "gain";
    if (!gains && !fits_.go_to_table("FLAGS")) throw no_flags_by_channel(name);
    quantity_ = gains ? 2 : 0;
    const Extents shape = fits_.image_shape();
    if (shape.size() != 6 || shape[0] != std::ssize(places_) || shape[1] != 1 ||
        shape[5] <= quantity_) {
      throw Error("{} has flags of the shape {} for {}; expected calfits of one window.", name,
                  text_of(shape), count_of(std::ssize(places_), "antenna"));
    }
    if (!gains && shape[2] == 1) throw no_flags_by_channel(name);
    form_ = {.name = name, .shape = {shape[0], shape[2], shape[3], shape[4]}};
  }

  /// The coordinate of the nth entry on an axis, which FITS numbers from the fastest.
  double coordinate(int axis, std::int64_t index) const {
    const auto keyword = [&](const char* name) {
      return fits_.required(name + std::to_string(axis));
    };
    return keyword("CRVAL") +
           (static_cast<double>(index) + 1 - keyword("CRPIX")) * keyword("CDELT");
  }
  double step(int axis) const { return fits_.required(fmt::format("CDELT{}", axis)); }

  void read(const Box& box, void* numbers) const override {
    const std::scoped_lock lock(mutex_);
    const auto& [corner, shape] = box;
    // CFITSIO is slow at single elements, so the other quantities are read too.
    const auto all = static_cast<std::int64_t>(fits_.required("NAXIS1"));
    std::vector<float> stored(elements_in(shape) / shape[0] * all);
    auto* flags = static_cast<float*>(numbers);
    for (std::int64_t antenna = corner[0]; antenna < corner[0] + shape[0]; ++antenna) {
      fits_.read_image({{places_[antenna], 0, corner[1], corner[2], corner[3], 0},
                        {1, 1, shape[1], shape[2], shape[3], all}},
                       stored.data());
      for (std::size_t at = quantity_; at < stored.size(); at += all)
        *flags++ = stored[at] != 0 ? 1 : 0;
    }
  }

 private:
  FitsFile fits_;
  std::vector<int> places_;
  int quantity_ = 0;
  mutable std::mutex mutex_;
};

std::vector<int> antenna_column(const FitsFile& fits, const char* column) {
  std::vector<int> numbers;
  for (const std::vector<double>& cell : fits.numbers(column))
    numbers.push_back(cell[0] >= 0 && cell[0] < INT32_MAX ? static_cast<int>(cell[0]) : -1);
  return numbers;
}

}  // namespace

std::unique_ptr<Reader> open_calfits(FitsFile fits) {
  Catalogue known{.name = fits.name(), .format = "calfits", .telescope = fits.text("TELESCOP")};
  const std::vector<std::string> range = split(fits.text("TMERANGE"), ',');
  if (!fits.go_to_table("ANTENNAS"))
    throw Error("{} has no table ANTENNAS; it may be truncated.", fits.name());
  const std::vector<int> numbers = antenna_column(fits, "ANTINDEX");
  const std::vector<std::string> names = fits.texts("ANTNAME");
  for (std::size_t i = 0; i < std::min(numbers.size(), names.size()); ++i)
    known.antenna_names[numbers[i]] = names[i];

  // The antennas with data are padded with -1 to the length of the table.
  std::vector<int> antennas = antenna_column(fits, "ANTARR");
  std::erase(antennas, -1);
  std::vector<int> places(antennas.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](int place) { return antennas[place]; });
  std::vector<BaselineTrack> tracks(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) tracks[i].baseline.ant1 = antennas[places[i]];
  known.tracks = std::move(tracks);

  const CalibrationFlags flags(fits.name(), places);
  const Extents& shape = flags.form().shape;
  Band& band = known.bands.emplace_back(
      Band{0, Axis(static_cast<int>(shape[1]), flags.coordinate(4, 0), flags.step(4))});
  for (int term = 0; term < std::min<std::int64_t>(shape[3], 8); ++term)
    band.pols.push_back(polarisation_name(
        static_cast<int>(std::clamp(std::round(flags.coordinate(2, term)), -99.0, 99.0))));
  if (shape[2] > 1 && !(flags.step(3) > 0))
    throw Error("The times of {} do not ascend.", fits.name());
  known.times_jd = Axis(static_cast<int>(shape[2]), flags.coordinate(3, 0), flags.step(3));
  if (shape[2] == 1 && range.size() == 2)
    known.time_ranges = {{parse_number(range[0]).value_or(0), parse_number(range[1]).value_or(0)}};

  const ArrayOpener opener = [name = fits.name(), places](ExpandedChunks& /*expanded*/) {
    return std::make_unique<CalibrationFlags>(name, places);
  };
  return std::make_unique<ArrayReader>(
      std::move(known), ArrayAxes{.time = 2, .channel = 1, .pol = 3}, opener, opener);
}

}  // namespace rfiscope
