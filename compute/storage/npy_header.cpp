#include "storage/npy_header.h"

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <optional>

#include "core/geometry.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kLongestHeader = 1 << 16;
constexpr std::size_t kMostAxes = 64;

/// The header is a Python dictionary, which is YAML once its tuples are lists.
std::optional<NpyHeader> parse_header(std::string text) {
  std::ranges::replace(text, '(', '[');
  std::ranges::replace(text, ')', ']');
  std::erase(text, 'L');  // Python 2's suffix for a long integer.
  try {
    const YAML::Node root = YAML::Load(text);
    return NpyHeader{root["descr"].as<std::string>("of records"), root["fortran_order"].as<bool>(),
                     root["shape"].as<Extents>()};
  } catch (const YAML::Exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string NpyHeader::text() const {
  constexpr std::size_t kPrefix = 10;
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({},)}}", type,
                                   fortran_order ? "True" : "False", fmt::join(shape, ", "));
  header.resize(round_up<std::size_t>(kPrefix + header.size() + 1, 64) - kPrefix, ' ');
  header.back() = '\n';
  header.insert(0, {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, static_cast<char>(header.size() % 256),
                    static_cast<char>(header.size() / 256)});
  return header;
}

NpyHeader read_npy_header(const ByteSource& file) {
  const int length_bytes = file.read(6, 1) == "\x01" ? 2 : 4;
  std::int64_t length = 0;
  file.read(8, length_bytes, &length);
  if (length > kLongestHeader)
    throw Error("Cannot read {}: its .npy header is damaged, or over the limit of 64 kB.",
                file.name());
  std::optional<NpyHeader> header = parse_header(file.read(8 + length_bytes, length));
  if (!header) throw Error("Cannot read {}: its .npy header is damaged.", file.name());
  if (header->shape.size() > kMostAxes)
    throw Error("Cannot read {}: it has {} axes; expected {} at most.", file.name(),
                header->shape.size(), kMostAxes);
  header->bytes = 8 + length_bytes + length;
  return *header;
}

}  // namespace rfiscope
