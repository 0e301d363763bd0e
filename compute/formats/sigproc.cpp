// Reads SIGPROC filterbanks and time series.

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <span>

#include "core/text.h"
#include "formats/filterbank.h"
#include "formats/readers.h"
#include "storage/raw_array.h"

namespace rfiscope {
namespace {

using Keywords = std::set<std::string_view>;

/// Reads the header's items in turn. They carry no types, so an unknown one cannot be skipped.
class HeaderParser {
 public:
  explicit HeaderParser(const RawFile& file) : file_(file), big_endian_(file.read(0, 1)[0] == 0) {}

  bool big_endian() const { return big_endian_; }
  std::int64_t offset() const { return offset_; }

  FilterbankHeader parse() {
    static const Keywords integers{"telescope_id",  "machine_id", "data_type", "barycentric",
                                   "pulsarcentric", "nbits",      "nsamples",  "nchans",
                                   "nifs",          "nbeams",     "ibeam",     "nbins"};
    static const Keywords doubles{"az_start", "za_start", "src_raj",     "src_dej",  "tstart",
                                  "tsamp",    "fch1",     "foff",        "refdm",    "period",
                                  "gal_l",    "gal_b",    "header_tobs", "raw_fch1", "raw_foff"};
    static const Keywords markers{"HEADER_START", "FREQUENCY_START", "FREQUENCY_END"};

    FilterbankHeader header{.file = file_.name()};
    for (std::string keyword = text(); keyword != "HEADER_END"; keyword = text()) {
      if (integers.contains(keyword)) {
        header.numbers[keyword] = number<std::int32_t>();
      } else if (doubles.contains(keyword)) {
        header.numbers[keyword] = number<double>();
      } else if (keyword == "signed") {
        header.numbers[keyword] = number<std::int8_t>();
      } else if (keyword == "npuls") {
        number<std::int64_t>();
      } else if (keyword == "fchannel") {
        header.listed_mhz.push_back(number<double>());
      } else if (keyword == "source_name") {
        header.source = trimmed(text());
      } else if (keyword == "rawdatafile") {
        text();
      } else if (!markers.contains(keyword)) {
        throw Error("The header of {} has the unknown keyword '{}', so the rest cannot be read.",
                    file_.name(), printable(keyword));
      }
    }
    return header;
  }

 private:
  template <class T>
  T number() {
    std::array<std::byte, sizeof(T)> bytes{};
    file_.read(std::exchange(offset_, offset_ + sizeof(T)), sizeof(T), bytes.data());
    if (big_endian_) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }

  std::string text() {
    constexpr std::uint32_t kLongest = 4096;
    const auto length = number<std::uint32_t>();
    if (length > kLongest) throw Error("Cannot read {}: its header is damaged.", file_.name());
    return file_.read(std::exchange(offset_, offset_ + length), length);
  }

  const RawFile& file_;
  bool big_endian_;
  std::int64_t offset_ = 0;
};

/// Counts each stored value, read as unsigned, in stretches sampled from all over the data.
std::vector<std::int64_t> histogram_of(const std::shared_ptr<const RawFile>& file,
                                       std::int64_t start, std::int64_t samples,
                                       const Encoding& encoding) {
  constexpr std::int64_t kStretches = 64;
  constexpr std::int64_t kStretch = 1 << 14;
  const std::unique_ptr<StoredArray> all = open_raw_array(file, start, {samples}, encoding);
  const bool bytes = all->form().number == StoredArray::Number::uint8;
  std::vector<std::int64_t> counts(std::size_t{1} << encoding.bits);
  std::vector<float> numbers(kStretch);
  for (std::int64_t first = 0; first < samples; first += std::max(kStretch, samples / kStretches)) {
    const std::int64_t count = std::min(kStretch, samples - first);
    all->read({{first}, {count}}, numbers.data());
    for (std::int64_t i = 0; i < count; ++i)
      ++counts[bytes ? reinterpret_cast<std::uint8_t*>(numbers.data())[i]
                     : static_cast<int>(numbers[i])];
  }
  return counts;
}

/// Infers what `signed = 1` means from the histogram. Noise has a smooth histogram, so the data are
/// signed if it runs across -1 and 0, and unsigned if it runs across the middle of the unsigned
/// range. Saturated samples pile up on one value, which is not smooth.
void infer_sign(const RawFile& file, std::span<const std::int64_t> counts, Encoding& encoding) {
  const std::int64_t size = std::ssize(counts);
  if (std::ranges::count(counts.subspan(size / 2), 0) == size / 2) {
    encoding.sign_unknown = true;  // No top bit was set, so both interpretations agree so far.
    return;
  }
  // The least and the greatest count of four bins, two on each side of a cut.
  const auto around = [&](std::int64_t cut, std::int64_t width) {
    std::array<std::int64_t, 4> bins{};
    for (std::int64_t i = 0; i < 4 * width; ++i)
      bins.at(i / width) += counts[(size + cut - 2 * width + i) % size];
    return std::ranges::minmax(bins);
  };
  for (std::int64_t width = 1; size >= 16 && width <= std::max<std::int64_t>(1, size / 32);
       width *= 2) {
    for (const bool is_signed : {true, false}) {
      const auto [least, greatest] = around(is_signed ? 0 : size / 2, width);
      const std::int64_t rival = around(is_signed ? size / 2 : 0, width).min;
      if (least < 16 || greatest > 8 * least || least < 10 * rival) continue;
      if (is_signed) encoding.kind = Encoding::Kind::signed_integer;
      return;
    }
  }
  // In broad noise, a spike at the top value alone is unsigned saturation, not a signed -1.
  const bool saturates = counts[size - 1] >= 16 && counts[size - 1] > 2 * counts[1] &&
                         counts[size - 1] > 8 * counts[size - 2] &&
                         size - std::ranges::count(counts, 0) >= 16;
  if (!saturates) throw unknown_sign(file);
}

}  // namespace

std::unique_ptr<Reader> open_sigproc(const std::shared_ptr<const RawFile>& file,
                                     std::optional<bool> is_signed) {
  HeaderParser parser(*file);
  FilterbankHeader header = parser.parse();
  header.numbers.insert({{"nifs", 1}, {"signed", 0}, {"data_type", 1}});
  if (header.number("data_type") > 2) {
    throw Error("{} has the data_type {}; expected a filterbank or a time series.", file->name(),
                header.number("data_type"));
  }
  if (header.number("data_type") == 2) header.numbers["nchans"] = 1;

  using Kind = Encoding::Kind;
  const auto bits = static_cast<int>(header.number("nbits"));
  const Kind integer = is_signed.value_or(header.number("signed") < 0) ? Kind::signed_integer
                                                                       : Kind::unsigned_integer;
  Encoding encoding{bits == 32 ? Kind::floating : integer, bits, parser.big_endian()};
  if (bits > 32 || !encoding.readable()) {
    throw Error("{} has samples of {} bits; expected 1, 2, 4, 8, 16 or 32.", file->name(), bits);
  }
  const double products = header.number("nifs");
  const double channels = header.number("nchans");
  if (products < 1 || channels < 1) {
    throw Error("{} has {} channels and {} IFs; expected at least 1.", file->name(), channels,
                products);
  }

  const auto start = static_cast<double>(parser.offset());
  const double spectrum_bytes = products * channels * bits / 8;
  const double spectra = (static_cast<double>(file->size()) - start) / spectrum_bytes;
  // Like SIGPROC, take the number of times from the file's length and ignore `nsamples`.
  const double times = std::floor(spectra);
  file->require_size(start + spectrum_bytes);
  const Extents shape{static_cast<std::int64_t>(times), static_cast<std::int64_t>(products),
                      static_cast<std::int64_t>(channels)};
  Catalogue known{.format = "sigproc"};
  // Packed samples may leave part of the last byte unused.
  if ((spectra - times) * spectrum_bytes > 0.99) {
    known.warnings.push_back(fmt::format(
        "{} ends within a spectrum; the {:.0f} whole ones are read.", file->name(), times));
  }
  if (!is_signed && header.number("signed") > 0 && bits < 32) {
    infer_sign(*file, histogram_of(file, parser.offset(), shape[0] * shape[1] * shape[2], encoding),
               encoding);
  }
  return open_filterbank(
      header, std::move(known), shape,
      [=, path = file->name(), offset = parser.offset()](ExpandedChunks& /*expanded*/) {
        return open_raw_array(std::make_shared<RawFile>(path), offset, shape, encoding);
      });
}

}  // namespace rfiscope
