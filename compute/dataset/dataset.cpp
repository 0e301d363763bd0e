#include "dataset/dataset.h"

#include <cstring>
#include <fstream>
#include <sstream>

#include "core/crash_context.h"
#include "core/text.h"
#include "dataset/directory_rows.h"
#include "dataset/hdf5_dataset.h"
#include "storage/hdf5/array_sources.h"

namespace rfiscope {
namespace {

namespace fs = std::filesystem;
using hdf5::Node;
using Format = Storage::Format;

DatasetHeader header_in(const Node& file) {
  const std::vector<double> version = file.attribute_numbers("format_version");
  if (version.empty() || !file.has("sources"))
    throw Error("{} is not a dataset of rfiscope's.", file.file());
  if (version.front() == 0) throw Error("{} is a dataset that was never finished.", file.file());
  const std::string json = file.attribute_text("export");
  DatasetHeader header = DatasetHeader::parse(
      json.empty() ? fmt::format(R"({{"format_version": {}, "storage": "hdf5"}})", version.front())
                   : json,
      file.file());
  header.pipeline = file.attribute_text("pipeline");
  header.sources = file.open("sources").read_strings();
  return header;
}

/// Throws if a shard of a merged dataset was replaced. HDF5 would silently read the new one.
void require_shards(const Node& array, const Path& root, const std::string& job) {
  for (const Path& shard : hdf5::ArraySources(array).files) {
    if (Dataset::header_at(shard).job != job)
      throw Error("{} keeps its images in {}, which another export has replaced; merge again.",
                  root.string(), shard.string());
  }
}

}  // namespace

std::pair<Path, std::string> Dataset::parts_of(Path path) {
  if (!path.has_filename()) path = path.parent_path();
  std::error_code missing;
  for (Path file = path; file.has_relative_path(); file = file.parent_path()) {
    if (fs::is_regular_file(file, missing))
      return {file, file == path ? "" : path.lexically_relative(file).string()};
  }
  return {path, ""};
}

bool Dataset::is_at(const Path& path) {
  const CrashContext crash_context(path.string());
  const Path root = parts_of(path).first;
  if (std::error_code missing; fs::is_directory(root, missing))
    return fs::exists(root / "metadata.json", missing);
  try {
    return fs::is_regular_file(root) && Node::is_hdf5(root) &&
           !Node::open_file(root).attribute_text("rfiscope_version").empty();
  } catch (const std::runtime_error&) {
    return false;  // The caller then opens it as something else, and reports the fault.
  }
}

DatasetHeader Dataset::header_at(const Path& path) {
  const CrashContext crash_context(path.string());
  const Path root = parts_of(path).first;
  const Path file = fs::is_directory(root) ? root / "metadata.json" : root;
  require_readable(file);
  if (file == root && !Node::is_hdf5(root)) throw Error("{} is not a dataset.", root.string());
  if (file == root) return header_in(Node::open_file(root));
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return DatasetHeader::parse(text.str(), file.string());
}

Dataset::Dataset(const Path& path) : header_(header_at(path)) {
  const CrashContext crash_context(path.string());
  std::string split;
  std::tie(root_, split) = parts_of(path);
  if (header_.parts.empty()) header_.parts.emplace_back();
  part_ = header_.parts.front();
  // A split's directory is a dataset by itself, wherever it has been moved to.
  if (fs::is_directory(root_) && !fs::exists(root_ / part_.name / "metadata.json")) {
    const auto own = std::ranges::find(header_.parts, base_name(root_), &DatasetHeader::Part::name);
    if (own != header_.parts.end() && fs::exists(root_ / "../metadata.json")) {
      split = own->name;
      root_ = full_path(root_).parent_path();
    } else {
      header_.parts = {part_ = {}};
    }
  }
  if (!split.empty()) {
    std::vector<std::string> names;
    std::ranges::transform(header_.parts, std::back_inserter(names), &DatasetHeader::Part::name);
    const auto found = std::ranges::find(names, split);
    if (found == names.end())
      throw Error("{} has no split '{}'{}", root_.string(), split,
                  part_.name.empty() ? "." : "; " + suggest(split, names));
    part_ = header_.parts[found - names.begin()];
  }
  for (const int array : {kImages, kLabels, kValid})
    arrays_.at(array) = open_array(kArrayNames.at(array));
  if (header_.shard && part_.images == 0 && !arrays_[kImages]) return;
  if (!arrays_[kImages] || !arrays_[kLabels])
    throw Error("{} lacks its images or its labels.", this->path().string());
  find_layout();
}

std::unique_ptr<Rows> Dataset::open_array(const std::string& name) const {
  if (!fs::is_directory(root_)) {
    const Node group = Node::open_file(root_).open("/" + part_.name);
    if (!group.has(name.substr(0, name.find('/'))) || !group.has(name)) return nullptr;
    if (name == kArrayNames[kImages]) require_shards(group.open(name), root_, header_.job);
    return open_hdf5_rows(group.open(name));
  }
  if (header_.storage.format == Format::torch && name.find('/') == std::string::npos)
    return open_batch_rows(path(), name);
  const Path file = path() / (name + ".npy");
  return fs::exists(file) ? open_npy_rows(file) : nullptr;
}

void Dataset::find_layout() {
  const Extents& images = array(kImages).shape();
  const Extents& labels = array(kLabels).shape();
  const auto mismatch = [&] {
    return Error("{} has images of {} and labels of {}, which do not go together.", path().string(),
                 text_of(images), text_of(labels));
  };
  if (labels.size() != 3 && labels.size() != 4) throw mismatch();
  if (part_.images > images.front())
    throw Error("{} should have {} images, and has {}.", path().string(), part_.images,
                images.front());
  const auto length = [&](std::size_t from_end) {
    return static_cast<int>(labels[labels.size() - from_end]);
  };
  const int planes =
      images.size() > labels.size()
          ? static_cast<int>(header_.storage.format == Format::torch ? images.back() : images[1])
          : 0;
  part_.images = labels.front();
  part_.layout = {{length(2), length(1)},
                  std::max(planes, 1),
                  array(kImages).element() == Element::complex64,
                  labels.size() == 4 ? length(3) : 0};
  if (planes > std::ssize(Statistics().totals) || (planes > 1 && part_.layout.complex))
    throw mismatch();
  for (auto plane = static_cast<int>(header_.channels.size()); plane < planes; ++plane)
    header_.channels.push_back(fmt::format("channel {}", plane));
  if (images != header_.shape_of(part_, kImages) ||
      (arrays_[kValid] && array(kValid).shape() != labels))
    throw mismatch();
}

std::vector<MaskBits> Dataset::masks(std::int64_t index) const {
  const std::vector<float> labels = array(kLabels).floats(index);
  const std::vector<float> valid =
      arrays_[kValid] ? array(kValid).floats(index) : std::vector<float>();
  std::vector<MaskBits> all(part_.layout.samples());
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = (labels[i] != 0 ? kLabelled : 0) | (valid.empty() || valid[i] != 0 ? 0 : kInvalid);
  return all;
}

Image Dataset::image(std::int64_t index) const {
  Image image(part_.layout);
  const std::vector<float> stored = array(kImages).floats(index);
  image.masks = masks(index);
  const std::size_t samples = image.masks.size();
  const std::size_t parts = stored.size() / samples;
  const bool interleaved = image.layout.complex || header_.storage.format == Format::torch;
  for (std::size_t part = 0; part < parts; ++part) {
    for (std::size_t i = 0; i < samples; ++i) {
      const float value = stored[interleaved ? i * parts + part : part * samples + i];
      if (!std::isfinite(value)) image.masks[i] |= kInvalid;
      image.values[image.layout.complex ? 2 * i + part : part * samples + i] =
          std::isfinite(value) ? value : 0;
    }
  }
  return image;
}

double Dataset::labelled_share(std::int64_t index) const {
  const std::vector<MaskBits> all = masks(index);
  const auto labelled = static_cast<double>(std::ranges::count(all, kLabelled));
  return labelled / std::max(1.0, labelled + static_cast<double>(std::ranges::count(all, 0)));
}

std::vector<Origin> Dataset::origins() const {
  const CrashContext crash_context(root_.string());
  if (size() == 0 || !open_array("origin/file")) return {};
  std::vector<Origin> all(size(), {.placing = {{NAN, NAN}, {NAN, NAN}}});
  for (const OriginColumn& column : header_.columns_of(part_)) {
    const std::unique_ptr<Rows> rows = open_array(column.path);
    if (!rows && column.path.starts_with("place/")) continue;
    if (!rows || rows->element() != column.element || rows->shape() != column.shape(size()))
      throw Error("{} in {} is missing or damaged.", column.path, path().string());
    std::vector<std::byte> bytes(size() * column.bytes());
    rows->read(0, size(), bytes.data());
    for (std::size_t i = 0; i < all.size(); ++i)
      std::memcpy(reinterpret_cast<std::byte*>(&all[i]) + column.offset, &bytes[i * column.bytes()],
                  column.bytes());
  }
  if (std::ranges::any_of(all, [&](const Origin& origin) {
        return origin.file < 0 || origin.file >= std::ssize(header_.sources) ||
               origin.timeline >= std::ssize(header_.timelines) || origin.view < 0 ||
               origin.view > 7;
      }))
    throw Error("The origins in {} are damaged.", path().string());
  return all;
}

Statistics Dataset::statistics() const {
  const Node group = Node::open_file(root_).open("/" + part_.name);
  const auto figure = [&](const char* name, int index = 0) {
    return group.attribute_numbers(name).at(index);
  };
  const auto samples = static_cast<double>(size() * part_.layout.samples());
  Statistics sums{std::llround(figure("label_share") * figure("valid_share") * samples),
                  std::llround(figure("valid_share") * samples)};
  for (int plane = 0; plane < part_.layout.planes; ++plane) {
    const double mean = figure("channel_mean", plane);
    sums.totals.at(plane) = mean * static_cast<double>(sums.valid);
    sums.squares.at(plane) =
        (std::pow(figure("channel_std", plane), 2) + mean * mean) * static_cast<double>(sums.valid);
  }
  return sums;
}

}  // namespace rfiscope
