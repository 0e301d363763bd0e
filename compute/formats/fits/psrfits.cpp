// Reads PSRFITS in search mode. Each row of its table SUBINT holds a block of spectra, with a
// scale, an offset and a weight for each channel.

#include <fmt/ranges.h>

#include "core/text.h"
#include "core/utc.h"
#include "formats/fits/fits_file.h"
#include "formats/readers.h"
#include "storage/raw_array.h"

namespace rfiscope {
namespace {

using Kind = Encoding::Kind;

/// Where a column's cells lie in the file, and how to read them as (time, product, channel).
struct SubintColumn {
  FitsFile::Column stored;
  Encoding encoding;
  Extents shape;
};

struct Subints {
  std::string file;
  Extents shape;  ///< Of all the data.
  std::int64_t start = 0;
  std::int64_t row_bytes = 0;
  float zero = 0;  ///< ZERO_OFF, the stored value that stands for nothing.
  SubintColumn data, scales, offsets, weights;
};

class SubintArray final : public StoredArray {
 public:
  enum class Gives : bool { values, labels };

  SubintArray(std::shared_ptr<const Subints> table, Gives gives)
      : table_(std::move(table)), file_(std::make_shared<RawFile>(table_->file)), gives_(gives) {
    form_ = {.name = table_->file, .shape = table_->shape};
    const Encoding& encoding = table_->data.encoding;
    if (encoding.kind != Kind::floating)
      form_.integers = {encoding.bits, encoding.kind == Kind::signed_integer};
  }

  void read(const Box& box, void* numbers) const override {
    auto* target = static_cast<float*>(numbers);
    const std::int64_t block = table_->data.shape[0];
    const std::int64_t spectrum = box.shape[1] * box.shape[2];
    for (std::int64_t time = box.corner[0], end = time + box.shape[0]; time < end;) {
      const Box part{{time % block, box.corner[1], box.corner[2]},
                     {std::min(block - time % block, end - time), box.shape[1], box.shape[2]}};
      const std::span<float> values(target, part.shape[0] * spectrum);
      gives_ == Gives::values ? read_values(time / block, part, values)
                              : read_labels(time / block, part, values);
      time += part.shape[0];
      target += values.size();
    }
  }

 private:
  void read_cell(const SubintColumn& column, std::int64_t row, const Box& box,
                 float* values) const {
    open_raw_array(file_, table_->start + row * table_->row_bytes + column.stored.offset,
                   column.shape, column.encoding)
        ->read(box, values);
  }

  /// Returns a number for each product and channel of the box. A column may serve all products.
  std::vector<float> per_channel(const SubintColumn& column, std::int64_t row,
                                 const Box& box) const {
    std::vector<float> numbers(box.shape[1] * box.shape[2]);
    for (std::int64_t product = 0; product < box.shape[1]; ++product) {
      read_cell(
          column, row,
          {{0, (box.corner[1] + product) % column.shape[1], box.corner[2]}, {1, 1, box.shape[2]}},
          &numbers[product * box.shape[2]]);
    }
    return numbers;
  }

  void read_values(std::int64_t row, const Box& box, std::span<float> values) const {
    read_cell(table_->data, row, box, values.data());
    const std::vector<float> scales = per_channel(table_->scales, row, box);
    const std::vector<float> offsets = per_channel(table_->offsets, row, box);
    const auto gain = static_cast<float>(table_->data.stored.scale);
    const auto shift = static_cast<float>(table_->data.stored.zero - table_->zero);
    for (float* spectrum = values.data(); spectrum != values.data() + values.size();
         spectrum += scales.size()) {
      for (std::size_t i = 0; i < scales.size(); ++i)
        spectrum[i] = (spectrum[i] * gain + shift) * scales[i] + offsets[i];
    }
  }

  void read_labels(std::int64_t row, const Box& box, std::span<float> labels) const {
    std::vector<float> spectrum = per_channel(table_->weights, row, box);
    for (float& weight : spectrum) weight = weight == 0 ? 1 : 0;
    for (auto at = labels.begin(); at != labels.end();) at = std::ranges::copy(spectrum, at).out;
  }

  std::shared_ptr<const Subints> table_;
  std::shared_ptr<const RawFile> file_;
  Gives gives_;
};

std::int64_t count_in(const FitsFile& fits, const char* keyword) {
  const double count = fits.required(keyword);
  if (count >= 1 && count <= INT32_MAX) return static_cast<std::int64_t>(count);
  throw Error("{} of {} is {}; expected a count of 1 or more.", keyword, fits.name(), count);
}

SubintColumn data_column(const FitsFile& fits, const Extents& block) {
  const FitsFile::Column stored = fits.column("DATA");
  const auto bits = static_cast<int>(count_in(fits, "NBITS"));
  const bool is_signed =
      fits.number("SIGNINT") == 1 || stored.type == TSHORT || stored.type == TLONG;
  const Kind integer = is_signed ? Kind::signed_integer : Kind::unsigned_integer;
  const Encoding encoding{.kind = bits == 32 && stored.type != TLONG ? Kind::floating : integer,
                          .bits = bits,
                          .big_endian = true,
                          .high_bits_first = true};
  if (bits > 32 || !encoding.readable())
    throw Error("{} has samples of {} bits; expected 1, 2, 4, 8, 16 or 32.", fits.name(), bits);
  const std::map<int, double> widths{
      {TBIT, 1}, {TBYTE, 8}, {TSHORT, 16}, {TLONG, 32}, {TFLOAT, 32}};
  double needed = bits;
  for (const std::int64_t length : block) needed *= static_cast<double>(length);
  if (!widths.contains(stored.type) ||
      std::ceil(widths.at(stored.type) * static_cast<double>(stored.count) / 8) !=
          std::ceil(needed / 8)) {
    throw Error("The column DATA of {} does not hold NSBLK x NPOL x NCHAN = {} samples of {} bits.",
                fits.name(), fmt::join(block, " x "), bits);
  }
  return {stored, encoding, block};
}

SubintColumn channel_column(const FitsFile& fits, const char* name, const Extents& block) {
  const FitsFile::Column stored = fits.column(name);
  if ((stored.type != TFLOAT && stored.type != TDOUBLE) ||
      (stored.count != block[2] && stored.count != block[1] * block[2])) {
    throw Error("The column {} of {} does not hold a real number for each of the {}.", name,
                fits.name(), count_of(block[2], "channel"));
  }
  return {stored,
          {.bits = stored.type == TFLOAT ? 32 : 64, .big_endian = true},
          {1, stored.count / block[2], block[2]}};
}

std::vector<std::string> product_names(const std::string& type, std::int64_t products) {
  const std::map<std::string, std::vector<std::string>> known{
      {"AA+BB", {"I"}},
      {"INTEN", {"I"}},
      {"AABB", {"AA", "BB"}},
      {"AABBCRCI", {"AA", "BB", "CR", "CI"}},
      {"IQUV", {"I", "Q", "U", "V"}}};
  const auto found = known.find(type);
  return found != known.end() && std::ssize(found->second) == products ? found->second
                                                                       : std::vector<std::string>();
}

/// `start` is that of the whole observation, which may span several files. Rows may be missing.
Axis subint_times(const FitsFile& fits, PreciseCoordinate start, std::int64_t block,
                  std::int64_t times) {
  const double step = fits.required("TBIN");
  if (!(step > 0)) throw Error("{} has a TBIN of {}; expected more than 0.", fits.name(), step);
  const double duration = step * static_cast<double>(block);
  // OFFS_SUB is the middle of a row, but some writers give its start or leave it 0.
  const std::vector<std::vector<double>> middles = fits.numbers("OFFS_SUB");
  const double counted = std::max(0.0, fits.number("NSUBOFFS").value_or(0));
  const double stated = middles.empty() ? counted : middles.front()[0] / duration - 0.5;
  double rows_before = stated > 0 && std::abs(stated - counted) > 0.51 ? stated : counted;

  std::vector<Axis> runs;
  for (std::int64_t row = 0, first = 0; first * block < times; ++row) {
    const bool last = (row + 1) * block >= times;
    const double ahead = last || middles.empty()
                             ? 1
                             : std::round((middles[row + 1][0] - middles[row][0]) / duration);
    if (!last && !(ahead > 1)) continue;
    runs.emplace_back(static_cast<int>(std::min((row + 1) * block, times) - first * block),
                      start + rows_before * duration / kDaySeconds, step / kDaySeconds);
    rows_before += static_cast<double>(row - first) + ahead;
    first = row + 1;
  }
  return Axis::joined(runs);
}

}  // namespace

std::unique_ptr<Reader> open_psrfits(const RawFile& file, FitsFile fits) {
  if (const std::string mode = fits.text("OBS_MODE"); !mode.starts_with("SEARCH") && mode != "SRCH")
    throw Error("{} is PSRFITS in {} mode, which is folded; expected SEARCH.", file.name(),
                printable(mode));
  Catalogue known{.name = file.name(), .format = "psrfits", .source = fits.text("SRC_NAME")};
  if (const std::string name = fits.text("TELESCOP"); !name.empty()) known.telescope = name;
  const PreciseCoordinate start =
      PreciseCoordinate{fits.required("STT_IMJD")} + kMjdZero +
      (PreciseCoordinate{fits.required("STT_SMJD")} + fits.number("STT_OFFS").value_or(0)) /
          kDaySeconds;
  if (!fits.go_to_table("SUBINT") || fits.rows() == 0)
    throw Error("{} has no table SUBINT with rows; it may be truncated.", file.name());

  const Extents block{count_in(fits, "NSBLK"), count_in(fits, "NPOL"), count_in(fits, "NCHAN")};
  auto table = std::make_shared<Subints>(
      Subints{file.name(), block, fits.data_offset(), count_in(fits, "NAXIS1"),
              static_cast<float>(fits.number("ZERO_OFF").value_or(0)), data_column(fits, block),
              channel_column(fits, "DAT_SCL", block), channel_column(fits, "DAT_OFFS", block),
              channel_column(fits, "DAT_WTS", block)});
  // The last row may be partly filled.
  const std::int64_t all = fits.rows() * block[0];
  const double filled = fits.number("NSTOT").value_or(0);
  const bool is_partial = filled > static_cast<double>(all - block[0]) &&
                          filled < static_cast<double>(all) && filled >= 1;
  const std::int64_t times = table->shape[0] = is_partial ? static_cast<std::int64_t>(filled) : all;
  if (times > INT32_MAX)
    throw Error("{} has {} times; expected {} at most.", file.name(), times, INT32_MAX);
  known.times_jd = subint_times(fits, start, block[0], times);

  std::vector<double> hertz(channel_column(fits, "DAT_FREQ", block).shape[2]);
  fits.read_cell(fits.column_number("DAT_FREQ"), 0, 0, hertz);
  for (double& frequency : hertz) frequency *= 1e6;
  known.bands = {{0, Axis(hertz), product_names(fits.text("POL_TYPE"), block[1])}};

  const auto opener = [&](SubintArray::Gives gives) -> ArrayOpener {
    return
        [=](ExpandedChunks& /*expanded*/) { return std::make_unique<SubintArray>(table, gives); };
  };
  return std::make_unique<ArrayReader>(
      std::move(known), ArrayAxes{.time = 0, .channel = 2, .pol = 1},
      opener(SubintArray::Gives::values), opener(SubintArray::Gives::labels));
}

}  // namespace rfiscope
