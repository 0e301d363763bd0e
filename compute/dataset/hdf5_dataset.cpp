#include "dataset/hdf5_dataset.h"

#include "core/crash_context.h"
#include "core/error.h"
#include "core/resources.h"
#include "storage/hdf5/array_sources.h"

namespace rfiscope {
namespace {

using hdf5::Dims;
using hdf5::Handle;
using hdf5::Node;

Dims dims_of(const Extents& shape) {
  return {shape.begin(), shape.end()};
}

std::optional<Element> element_of(hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_ENUM:
    case H5T_INTEGER:
      return bytes == 1 ? Element::uint8 : bytes <= 4 ? Element::int32 : Element::int64;
    case H5T_FLOAT:
      return bytes == 2 ? Element::float16 : bytes == 4 ? Element::float32 : Element::float64;
    case H5T_COMPOUND:
      return H5Tget_member_index(type, "r") == 0 && H5Tget_member_index(type, "i") == 1
                 ? std::optional(Element::complex64)
                 : std::nullopt;
    case H5T_STRING:
      return Element::text;
    default:
      return std::nullopt;
  }
}

class Hdf5Rows final : public Rows {
 public:
  explicit Hdf5Rows(Node array) : array_(std::move(array)), sources_(array_) {
    const std::string name = array_.path() + " in " + array_.file();
    const Dims shape = array_.shape();
    const std::optional<Element> element = element_of(array_.type());
    if (!element) throw Error("{} does not hold numbers.", name);
    set_type_and_shape(name, *element, {shape.begin(), shape.end()});
    array_.require_filters();
    if (sources_.has_silent_gaps ||
        (sources_.arrays.empty() &&
         !hdf5::unwritten_parts(array_, array_.chunk(), Dims(shape.size()), shape).empty()))
      throw Error("Parts of {} were never written.", name);
  }

  void read(std::int64_t first, std::int64_t count, std::byte* bytes) const override {
    hdf5::prepare_library();
    const CrashContext crash_context(array_.file());
    Dims box = dims_of(shape());
    Dims corner(box.size());
    corner.front() = first;
    box.front() = count;
    array_.read_box(hdf5_type(element()), corner, box, bytes);
  }

 private:
  Node array_;
  hdf5::ArraySources sources_;
};

void create_array(const Node& group, const std::string& name, Element element, const Extents& shape,
                  const std::function<void(hid_t, hid_t)>& store) {
  const Dims dims = dims_of(shape);
  const Handle space(H5Screate_simple(static_cast<int>(dims.size()), dims.data(), nullptr));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation, false);
  store(creation, space);
  const Handle made(group.check(H5Dcreate2(group.id(), name.c_str(), hdf5_type(element), space,
                                           H5P_DEFAULT, creation, H5P_DEFAULT)));
}

void write_figures(const Node& group, const DatasetHeader::Part& part,
                   const Statistics& statistics) {
  for (const auto& [name, numbers] : DatasetHeader::summary_statistics(part, statistics))
    group.set_attribute(name, numbers, name.starts_with("channel"));
}

}  // namespace

Handle hdf5_type(Element element) {
  if (element == Element::complex64) return hdf5::complex_type(H5T_NATIVE_FLOAT);
  if (element == Element::text) return hdf5::string_type(kTextBytes);
  const std::array kinds{H5T_NATIVE_UINT8, H5T_NATIVE_INT32, H5T_NATIVE_INT64,
                         H5T_IEEE_F32LE,   H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  Handle type(H5Tcopy(kinds.at(static_cast<int>(element))));
  if (element == Element::float16) {
    H5Tset_fields(type, 15, 10, 5, 0, 10);
    H5Tset_size(type, 2);
    H5Tset_ebias(type, 15);
  }
  return type;
}

std::unique_ptr<Rows> open_hdf5_rows(Node array) {
  return std::make_unique<Hdf5Rows>(std::move(array));
}

void lay_out_hdf5(const Node& file, const DatasetHeader& header, const ArrayStorer& store) {
  file.set_attribute("format_version", 0);
  file.set_attribute("pipeline", header.pipeline);
  file.set_attribute("rfiscope_version", std::string(program_version()));
  file.set_attribute("export", header.json());
  file.write_strings("sources", header.sources);
  for (int index = 0; const DatasetHeader::Part& part : header.parts) {
    const Node group = part.name.empty() ? file.open("/") : file.create_group(part.name);
    write_figures(group, part, {});
    for (const char* name : {"origin", "axes", "place"}) group.create_group(name);
    group.write_strings("axes/name", header.axis_names);
    group.write_strings("axes/unit", header.axis_units);
    for (const OriginColumn& column : header.columns_of(part)) {
      create_array(
          group, column.path, column.element, column.shape(part.images),
          [](hid_t creation, hid_t) { H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY); });
    }
    for (const int array : {kImages, kLabels, kValid}) {
      create_array(group, kArrayNames.at(array), header.element_of(part, array),
                   header.shape_of(part, array),
                   [&](hid_t creation, hid_t space) { store(index, array, creation, space); });
    }
    ++index;
  }
}

void finish_hdf5(Node file, const DatasetHeader& header, const RecordReader& records,
                 std::span<const Statistics> parts) {
  for (int index = 0; const DatasetHeader::Part& part : header.parts) {
    const Node group = file.open("/" + part.name);
    records(index, [&](std::int64_t first, std::span<const Record> some) {
      for (const OriginColumn& column : header.columns_of(part)) {
        const Dims box = dims_of(column.shape(std::ssize(some)));
        Dims corner(box.size());
        corner.front() = first;
        group.open(column.path)
            .write_box(hdf5_type(column.element), corner, box, column_of(some, column).data());
      }
    });
    write_figures(group, part, parts[index++]);
  }
  file.check(H5Fflush(file.id(), H5F_SCOPE_LOCAL));
  file.set_attribute("format_version", kDatasetVersion);
  file.close();
}

}  // namespace rfiscope
