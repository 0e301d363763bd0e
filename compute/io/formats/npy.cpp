#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "core/text.h"
#include "io/array/raw_array.h"
#include "io/formats/array_reader.h"
#include "io/formats/readers.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kLongestHeader = 1 << 16;
constexpr std::size_t kMostAxes = 64;

struct Header {
  std::string type;
  bool fortran_order = false;
  Extents shape;
};

/// The header is a Python dictionary, which is YAML once its tuples are lists.
std::optional<Header> parse_header(std::string text) {
  std::ranges::replace(text, '(', '[');
  std::ranges::replace(text, ')', ']');
  std::erase(text, 'L');  // Python 2's mark of a long integer.
  try {
    const YAML::Node root = YAML::Load(text);
    Header header{root["descr"].as<std::string>("of records"), root["fortran_order"].as<bool>(),
                  root["shape"].as<Extents>()};
    if (header.shape.size() <= kMostAxes) return header;
    return std::nullopt;
  } catch (const YAML::Exception&) {
    return std::nullopt;
  }
}

/// From NumPy's "<c8".
Encoding encoding_of(const std::string& type, const std::string& file) {
  using Kind = Encoding::Kind;
  static const std::map<char, Kind> kinds{{'b', Kind::unsigned_integer},
                                          {'u', Kind::unsigned_integer},
                                          {'i', Kind::signed_integer},
                                          {'f', Kind::floating},
                                          {'c', Kind::floating}};
  const auto bytes = type.size() > 2 ? parse_whole(type.substr(2), 16) : std::nullopt;
  if (bytes && kinds.contains(type[1])) {
    const bool complex = type[1] == 'c';
    const Encoding encoding{kinds.at(type[1]), static_cast<int>(*bytes) * (complex ? 4 : 8),
                            type[0] == '>', complex};
    if (encoding.readable()) return encoding;
  }
  throw Error("{} has the type {}; expected booleans, integers, or floats of 16 to 64 bits.", file,
              type);
}

}  // namespace

std::unique_ptr<Reader> open_npy(const std::shared_ptr<const RawFile>& file,
                                 const FormatOptions& options) {
  const int length_bytes = file->read(6, 1) == "\x01" ? 2 : 4;
  std::int64_t length = 0;
  file->read(8, length_bytes, &length);
  std::optional<Header> header;
  if (length <= kLongestHeader) header = parse_header(file->read(8 + length_bytes, length));
  if (!header) throw Error("Cannot read {}: its .npy header is damaged.", file->name());

  auto order = ArrayAxes::parse(options, {.name = file->name(), .shape = header->shape});
  const int last = static_cast<int>(header->shape.size()) - 1;
  if (header->fortran_order) {
    std::ranges::reverse(header->shape);
    order = {last - order.time, last - order.channel,
             order.pol ? std::optional(last - *order.pol) : std::nullopt, true, order.cube};
  }
  return std::make_unique<ArrayReader>(
      Catalogue{.name = file->name(), .format = "npy"}, order,
      open_raw_array(file, 8 + length_bytes + length, header->shape,
                     encoding_of(header->type, file->name())));
}

}  // namespace rfiscope
