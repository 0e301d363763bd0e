#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "core/text.h"
#include "io/array/raw_array.h"
#include "io/formats/filterbank.h"
#include "io/formats/readers.h"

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
    static const Keywords texts{"source_name", "rawdatafile"};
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
      } else if (texts.contains(keyword)) {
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

/// Whether the middle of the data straddles zero when it is read as signed: many samples then
/// start with the bits 11, and fewer with 10.
bool looks_signed(const RawFile& file, std::int64_t start, const Encoding& encoding) {
  const int step = std::max(encoding.bits / 8, 1);
  const std::int64_t middle = start + (file.size() - start) / (2 * step) * step;
  const std::string bytes =
      file.read(middle, std::min<std::int64_t>(file.size() - middle, 1 << 20));
  std::array<std::int64_t, 4> counts{};
  for (std::size_t at = encoding.big_endian ? 0 : step - 1; at < bytes.size(); at += step)
    ++counts.at(static_cast<unsigned char>(bytes[at]) >> 6U);
  return encoding.bits > 1 && counts[3] > counts[2] && 8 * step * counts[3] > std::ssize(bytes);
}

}  // namespace

std::unique_ptr<Reader> open_sigproc(const std::shared_ptr<const RawFile>& file) {
  HeaderParser parser(*file);
  FilterbankHeader header = parser.parse();
  header.numbers.insert({{"nifs", 1}, {"signed", 0}, {"nsamples", 0}, {"data_type", 1}});
  if (header.number("data_type") > 2) {
    throw Error("{} has the data_type {}; expected a filterbank or a time series.", file->name(),
                header.number("data_type"));
  }
  if (header.number("data_type") == 2) header.numbers["nchans"] = 1;

  using Kind = Encoding::Kind;
  const auto bits = static_cast<int>(header.number("nbits"));
  const Kind integer = header.number("signed") < 0 ? Kind::signed_integer : Kind::unsigned_integer;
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
  // Packed samples may leave part of the last byte unused.
  const bool whole = (spectra - std::floor(spectra)) * spectrum_bytes < 0.99;
  const double times = whole ? std::floor(spectra) : std::ceil(spectra);
  file->require_size(start + std::max({1.0, times, header.number("nsamples")}) * spectrum_bytes);
  const Extents shape{static_cast<std::int64_t>(times), static_cast<std::int64_t>(products),
                      static_cast<std::int64_t>(channels)};
  Catalogue known{.format = "sigproc"};
  if (header.number("signed") > 0 && bits < 32) {
    const bool is_signed = looks_signed(*file, parser.offset(), encoding);
    if (is_signed) encoding.kind = Kind::signed_integer;
    known.warnings.push_back(
        fmt::format("{} has signed = 1, by which SIGPROC means unsigned and some others signed; "
                    "its values look {}, and are read so.",
                    file->name(), is_signed ? "signed" : "unsigned"));
  }
  return open_filterbank(header, std::move(known),
                         open_raw_array(file, parser.offset(), shape, encoding));
}

}  // namespace rfiscope
