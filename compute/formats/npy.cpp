// Reads NumPy's .npy files, and its .npz archives of them.

#include <algorithm>

#include "core/text.h"
#include "formats/array_reader.h"
#include "formats/readers.h"
#include "storage/npy_header.h"
#include "storage/raw_array.h"
#include "storage/zip_member.h"

namespace rfiscope {
namespace {

/// Parses a NumPy dtype string such as "<c8".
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

using BytesOpener = std::function<std::shared_ptr<const ByteSource>(ExpandedChunks&)>;

/// An array in Fortran order is read as one in C order with its axes reversed.
ArrayOpener opener_for(NpyHeader header, const std::string& name, const BytesOpener& bytes) {
  if (header.fortran_order) std::ranges::reverse(header.shape);
  return [=, encoding = encoding_of(header.type, name)](ExpandedChunks& expanded) {
    return open_raw_array(bytes(expanded), header.bytes, header.shape, encoding);
  };
}

ArrayAxes axes_of(const NpyHeader& header, const std::string& name, const FormatOptions& options) {
  const auto order = ArrayAxes::parse(options, {.name = name, .shape = header.shape});
  if (!header.fortran_order) return order;
  const int last = static_cast<int>(header.shape.size()) - 1;
  return {last - order.time, last - order.channel,
          order.pol ? std::optional(last - *order.pol) : std::nullopt, true, order.cube};
}

/// An array with the order of its axes reversed, for labels that are stored the other way round
/// than their data.
class ReversedArray final : public StoredArray {
 public:
  explicit ReversedArray(std::unique_ptr<StoredArray> stored) : stored_(std::move(stored)) {
    form_ = stored_->form();
    std::ranges::reverse(form_.shape);
  }

  void read(const Box& box, void* numbers) const override {
    const std::int64_t size = form_.element_bytes();
    std::vector<std::byte> elements(elements_in(box.shape) * size);
    stored_->read(
        {{box.corner.rbegin(), box.corner.rend()}, {box.shape.rbegin(), box.shape.rend()}},
        elements.data());
    for (std::int64_t to = 0; to < std::ssize(elements) / size; ++to) {
      std::int64_t from = 0;
      std::int64_t rest = to;
      for (auto length = box.shape.rbegin(); length != box.shape.rend(); ++length) {
        from = from * *length + rest % *length;
        rest /= *length;
      }
      std::copy_n(&elements[from * size], size, static_cast<std::byte*>(numbers) + to * size);
    }
  }

 private:
  std::unique_ptr<StoredArray> stored_;
};

struct ArchivedArray {
  ZipMember member;
  NpyHeader header;

  ArrayOpener opener() const {
    return opener_for(header, member.name(),
                      [own = member](ExpandedChunks& expanded) { return own.open(expanded); });
  }
};

}  // namespace

std::unique_ptr<Reader> open_npy(const Path& path, const FormatOptions& options) {
  const NpyHeader header = read_npy_header(RawFile(path));
  const ArrayAxes axes = axes_of(header, path.string(), options);
  return std::make_unique<ArrayReader>(
      Catalogue{.name = path.string(), .format = "npy"}, axes,
      opener_for(header, path.string(),
                 [path](ExpandedChunks& /*expanded*/) { return std::make_shared<RawFile>(path); }));
}

std::unique_ptr<Reader> open_npz(const Path& path, const FormatOptions& options) {
  constexpr std::string_view kEnding = ".npy";
  const std::vector<std::string> entries = ZipMember::list(path);
  if (entries.empty() || !std::ranges::all_of(entries, [&](const std::string& entry) {
        return entry.ends_with(kEnding);
      }))
    throw Error("{} is an archive or is compressed; unpack it first.", path.string());
  const auto array_in = [&](const std::string& entry) {
    ExpandedChunks unused;
    const ZipMember member(path, entry);
    return ArchivedArray{member, read_npy_header(*member.open(unused))};
  };
  const auto offers = [&] {
    std::vector<ArrayUnnamed::Offer> found;
    for (const std::string& entry : entries) {
      const Extents shape = array_in(entry).header.shape;
      if (shape.size() >= 2)
        found.push_back({entry.substr(0, entry.size() - kEnding.size()), shape});
    }
    return found;
  };
  const auto named = [&](std::string name) {
    if (name.starts_with('/')) name.erase(0, 1);
    if (!name.ends_with(kEnding)) name += kEnding;
    if (std::ranges::count(entries, name) > 0) return array_in(name);
    throw Error("{} has no array {}; it has {}.", path.string(),
                name.substr(0, name.size() - kEnding.size()), describe(offers()));
  };

  std::string wanted = options.dataset;
  if (wanted.empty()) {
    const std::vector<ArrayUnnamed::Offer> all = offers();
    if (all.empty()) throw Error("{} has {}.", path.string(), describe(all));
    if (all.size() > 1) {
      throw ArrayUnnamed(
          fmt::format("{} has several arrays, so name one with --dataset; it has {}.",
                      path.string(), describe(all)),
          all);
    }
    wanted = all.front().path;
  }
  const ArchivedArray values = named(wanted);
  ArrayOpener labels;
  if (!options.label_dataset.empty()) {
    const ArchivedArray array = named(options.label_dataset);
    labels = array.opener();
    if (array.header.fortran_order != values.header.fortran_order) {
      labels = [stored = labels](ExpandedChunks& expanded) {
        return std::make_unique<ReversedArray>(stored(expanded));
      };
    }
  }
  const ArrayAxes axes = axes_of(values.header, values.member.name(), options);
  return std::make_unique<ArrayReader>(Catalogue{.name = path.string(), .format = "npz"}, axes,
                                       values.opener(), labels);
}

}  // namespace rfiscope
