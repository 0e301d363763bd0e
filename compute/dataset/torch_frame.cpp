// Writes the ZIP structure and the pickle of a .pt file.

#include <libdeflate.h>

#include "core/geometry.h"
#include "dataset/torch_file.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kAlignment = 64;
constexpr std::int64_t kLocalHeaderBytes = 30;
constexpr std::int64_t kLeastExtraBytes = 24;
constexpr int kZip64Version = 45;
constexpr int kFirstDay = 0x21;  // 1980-01-01, so that the same content gives the same file.
constexpr std::uint32_t kSeeZip64 = UINT32_MAX;

/// Packs (number, width in bytes) pairs, little-endian.
std::string packed(std::initializer_list<std::pair<std::int64_t, int>> fields) {
  std::string bytes;
  for (const auto& [number, width] : fields)
    bytes.append(reinterpret_cast<const char*>(&number), width);
  return bytes;
}

std::string pickled(const std::string& text) {
  return packed({{'X', 1}, {std::ssize(text), 4}}) + text;
}

std::string pickled(std::int64_t number) {
  return number <= INT32_MAX ? packed({{'J', 1}, {number, 4}})
                             : packed({{0x8A, 1}, {8, 1}, {number, 8}});
}

std::string pickled(const TensorSpec& tensor, int key) {
  const char* storage = tensor.element == Element::uint8     ? "Byte"
                        : tensor.element == Element::float32 ? "Float"
                                                             : "ComplexFloat";
  std::string sizes;
  std::string strides;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    sizes += pickled(tensor.shape[axis]);
    strides += pickled(elements_in(std::span(tensor.shape).subspan(axis + 1)));
  }
  return fmt::format(
      "ctorch._utils\n_rebuild_tensor_v2\n(({}ctorch\n{}Storage\n{}{}{}tQ{}({}t({}t\x89"
      "ccollections\nOrderedDict\n)RtR",
      pickled("storage"), storage, pickled(std::to_string(key)), pickled("cpu"),
      pickled(elements_in(tensor.shape)), pickled(std::int64_t{0}), sizes, strides);
}

}  // namespace

TorchFrame::TorchFrame(std::span<const TensorSpec> tensors) {
  std::string pickle = "\x80\x02}(";
  for (int key = 0; const TensorSpec& tensor : tensors) {
    entries_.push_back({fmt::format("archive/data/{}", key),
                        elements_in(tensor.shape) * bytes_of(tensor.element)});
    pickle += pickled(tensor.name) + pickled(tensor, key++);
  }
  for (const auto& [name, contents] :
       std::initializer_list<std::array<std::string, 2>>{{"archive/data.pkl", pickle + "u."},
                                                         {"archive/byteorder", "little"},
                                                         {"archive/version", "3\n"}})
    entries_.push_back({name, std::ssize(contents), contents});
  for (std::int64_t end = 0; Entry & entry : entries_) {
    entry.header = end;
    entry.start =
        round_up(end + kLocalHeaderBytes + std::ssize(entry.name) + kLeastExtraBytes, kAlignment);
    end = entry.start + entry.bytes;
  }
}

std::int64_t TorchFrame::bytes() const {
  const auto [offset, text] = pieces(std::vector<std::uint32_t>(entries_.size())).back();
  return offset + std::ssize(text);
}

// ZIP64 fields are always used, so that tests on small files cover the code for large ones.
std::vector<std::pair<std::int64_t, std::string>> TorchFrame::pieces(
    std::span<const std::uint32_t> checksums) const {
  std::vector<std::pair<std::int64_t, std::string>> all;
  std::string directory;
  for (const auto& [name, bytes, contents, header, start] : entries_) {
    const std::uint32_t checksum = contents.empty()
                                       ? checksums[all.size()]
                                       : libdeflate_crc32(0, contents.data(), contents.size());
    const std::string common = packed({{kZip64Version, 2},
                                       {0, 6},
                                       {kFirstDay, 2},
                                       {checksum, 4},
                                       {kSeeZip64, 4},
                                       {kSeeZip64, 4},
                                       {std::ssize(name), 2}});
    const std::int64_t extra = start - header - kLocalHeaderBytes - std::ssize(name);
    // "FB" is the field with which PyTorch pads.
    std::string local = fmt::format("PK\3\4{}{}{}{}FB{}", common, packed({{extra, 2}}), name,
                                    packed({{1, 2}, {16, 2}, {bytes, 8}, {bytes, 8}}),
                                    packed({{extra - kLeastExtraBytes, 2}}));
    local.resize(start - header);
    all.emplace_back(header, local + contents);
    directory += fmt::format("PK\1\2{}{}{}{}{}", packed({{kZip64Version, 2}}), common,
                             packed({{28, 2}, {0, 6}, {0, 4}, {kSeeZip64, 4}}), name,
                             packed({{1, 2}, {24, 2}, {bytes, 8}, {bytes, 8}, {header, 8}}));
  }
  const std::int64_t start = entries_.back().start + entries_.back().bytes;
  const std::int64_t count = std::ssize(entries_);
  const std::int64_t length = std::ssize(directory);
  all.emplace_back(
      start,
      fmt::format("{}PK\6\6{}PK\6\7{}PK\5\6{}", directory,
                  packed({{44, 8},
                          {kZip64Version, 2},
                          {kZip64Version, 2},
                          {0, 8},
                          {count, 8},
                          {count, 8},
                          {length, 8},
                          {start, 8}}),
                  packed({{0, 4}, {start + length, 8}, {1, 4}}),
                  packed({{0, 4}, {count, 2}, {count, 2}, {length, 4}, {kSeeZip64, 4}, {0, 2}})));
  return all;
}

}  // namespace rfiscope
