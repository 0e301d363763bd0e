#include "io/dataset_writer.h"

#include <algorithm>

#include "core/resources.h"

namespace rfiscope {
namespace {

using hdf5::Dims;

constexpr int kFormatVersion = 1;
constexpr std::size_t kPolLength = 24;
constexpr hsize_t kLeastChunkBytes = 16U << 10U;
constexpr hsize_t kMostChunkBytes = 64U << 20U;
constexpr std::size_t kOriginsAtOnce = 4096;

struct OriginColumn {
  const char* path;
  int (*get)(const Origin&);
};

constexpr std::array<OriginColumn, 9> kOriginColumns{{
    {"origin/file", [](const Origin& origin) { return origin.file; }},
    {"origin/ant1", [](const Origin& origin) { return origin.baseline.ant1; }},
    {"origin/ant2", [](const Origin& origin) { return origin.baseline.ant2; }},
    {"origin/index", [](const Origin& origin) { return origin.index; }},
    {"origin/spw", [](const Origin& origin) { return origin.spw; }},
    {"origin/channel", [](const Origin& origin) { return origin.corner.row; }},
    {"origin/time", [](const Origin& origin) { return origin.corner.col; }},
    {"origin/view", [](const Origin& origin) { return origin.view; }},
    {"origin/copy", [](const Origin& origin) { return origin.copy; }},
}};

Dims with_rows(hsize_t rows, Dims row) {
  row.insert(row.begin(), rows);
  return row;
}

/// An image a chunk, since training reads them at random; more if tiny, and less if huge.
Dims chunk_for(Dims row, hsize_t bytes) {
  for (auto length = row.rbegin(); length != row.rend(); ++length) {
    *length = std::clamp<hsize_t>(kMostChunkBytes / bytes, 1, *length);
    bytes *= *length;
  }
  return with_rows(divide_up(kLeastChunkBytes, bytes), row);
}

}  // namespace

DatasetWriter::DatasetWriter(const PendingFile& file, const DatasetHeader& header)
    : layout_(header.layout), file_(hdf5::Node::create_file(file)) {
  file_.set_attribute("format_version", kFormatVersion);
  file_.set_attribute("pipeline", header.pipeline_yaml);
  file_.set_attribute("rfiscope_version", std::string(program_version()));
  file_.write_strings("sources", header.sources);

  const Triple extents = layout_.extents();
  const Dims plane(extents.begin() + layout_.first_axis(), extents.end());
  const hdf5::Handle complex = hdf5::complex_type(H5T_NATIVE_FLOAT);
  create("images", layout_.complex ? hid_t{complex} : H5T_NATIVE_FLOAT,
         header.has_channels ? with_rows(layout_.planes, plane) : plane);
  create("labels", H5T_NATIVE_UINT8, plane);
  create("valid", H5T_NATIVE_UINT8, plane);
  file_.create_group("origin");
  create("origin/pol", hdf5::string_type(kPolLength), {});
  for (const OriginColumn& column : kOriginColumns) create(column.path, H5T_NATIVE_INT32, {});

  std::vector<std::string> names;
  std::vector<std::string> units;
  for (const Coordinates& axis : header.axes) {
    names.push_back(axis.name());
    units.push_back(axis.unit());
  }
  file_.create_group("axes");
  file_.write_strings("axes/name", names);
  file_.write_strings("axes/unit", units);
  for (const char* path : {"axes/first", "axes/step"})
    create(path, H5T_NATIVE_DOUBLE, {plane.size()});
}

void DatasetWriter::create(const std::string& path, hid_t type, const Dims& row) {
  columns_.emplace(path, Column{file_.create_dataset(path, type, with_rows(0, row),
                                                     chunk_for(row, H5Tget_size(type))),
                                hdf5::Handle(H5Tcopy(type)), row});
}

void DatasetWriter::append_to(const std::string& path, std::size_t rows, const void* elements) {
  const Column& column = columns_.at(path);
  column.dataset.write_box(column.type, with_rows(images_ - rows, Dims(column.row.size())),
                           with_rows(rows, column.row), elements);
}

void DatasetWriter::append(std::span<const Origin> origins, const float* values,
                           const Mark* marks) {
  images_ += origins.size();
  append_to("images", origins.size(), values);

  const std::span all_marks(marks, origins.size() * layout_.samples());
  mask_.resize(all_marks.size());
  std::ranges::transform(all_marks, mask_.begin(), [](Mark mark) { return mark & kLabelled; });
  labelled_samples_ += std::ranges::count(mask_, 1);
  append_to("labels", origins.size(), mask_.data());
  std::ranges::transform(all_marks, mask_.begin(), [](Mark mark) { return mark < kInvalid; });
  valid_samples_ += std::ranges::count(mask_, 1);
  append_to("valid", origins.size(), mask_.data());

  origins_.insert(origins_.end(), origins.begin(), origins.end());
  if (origins_.size() >= kOriginsAtOnce) append_origins();
}

void DatasetWriter::append_origins() {
  std::vector<int> numbers(origins_.size());
  for (const OriginColumn& column : kOriginColumns) {
    std::ranges::transform(origins_, numbers.begin(), column.get);
    append_to(column.path, origins_.size(), numbers.data());
  }
  std::vector<std::string> pols(origins_.size());
  std::ranges::transform(origins_, pols.begin(), &Origin::pol);
  append_to("origin/pol", origins_.size(), hdf5::packed(pols, kPolLength).data());
  for (const auto& [path, member] :
       {std::pair{"axes/first", &Origin::first}, {"axes/step", &Origin::step}}) {
    std::vector<double> coordinates;
    for (const Origin& origin : origins_)
      std::copy_n((origin.*member).begin(), layout_.rank(), std::back_inserter(coordinates));
    append_to(path, origins_.size(), coordinates.data());
  }
  origins_.clear();
}

void DatasetWriter::close() {
  if (!origins_.empty()) append_origins();
  columns_.clear();
  file_.close();
}

}  // namespace rfiscope
