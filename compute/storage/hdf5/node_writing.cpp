// The writing half of Node.

#include <algorithm>

#include "storage/hdf5/filters.h"
#include "storage/hdf5/node.h"
#include "storage/written_file.h"

namespace rfiscope::hdf5 {
namespace {

Handle space_of(const Dims& shape, bool growing = false) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  Dims most = shape;
  if (growing) most.front() = H5S_UNLIMITED;
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), most.data()));
}

/// Returns a creation property list without timestamps, so that equal contents give equal files.
Handle without_timestamps(hid_t kind) {
  Handle creation(H5Pcreate(kind));
  H5Pset_obj_track_times(creation, false);
  return creation;
}

}  // namespace

Handle boolean_type() {
  Handle type(H5Tenum_create(H5T_NATIVE_INT8));
  for (const std::int8_t value : {0, 1})
    H5Tenum_insert(type, value != 0 ? "TRUE" : "FALSE", &value);
  return type;
}

Handle string_type(std::size_t length) {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, length);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

std::size_t common_length(std::span<const std::string> texts) {
  std::size_t length = 1;
  for (const std::string& text : texts) length = std::max(length, text.size());
  return length;
}

std::string packed(std::span<const std::string> texts, std::size_t length) {
  std::string all(texts.size() * length, '\0');
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i].copy(&all[i * length], length);
  return all;
}

Node Node::create_file(const Path& path, std::string name) {
  prepare_library();
  Node node(std::move(name), "", true);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_cache(access, 0, 0, 0, 0);  // Uncached writes fail at once on a full disk.
  H5Pset_alignment(access, 256 * kPageBytes, kPageBytes);  // See WrittenFile::write_through.
  const Handle creation = without_timestamps(H5P_FILE_CREATE);
  node.open_with(path, access, [&](hid_t list) {
    return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, list);
  });
  return node;
}

Node Node::open_for_update(const Path& path, bool after_crash) {
  prepare_library();
  Node node(path.string(), "", true);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_cache(access, 0, 0, 0, 0);
  hbool_t yes = true;
  // h5clear sets the same properties. Closing then extends the file to its claimed length.
  for (const char* leniency : {"clear_status_flags", "skip_eof_check"}) {
    if (after_crash) H5Pset(access, leniency, &yes);
  }
  node.open_with(path, access,
                 [&](hid_t list) { return H5Fopen(path.c_str(), H5F_ACC_RDWR, list); });
  return node;
}

Node Node::create_anonymous_like() const {
  Node twin(file_, path_, true);
  twin.handle_ =
      Handle(check(H5Dcreate_anon(id(), Handle(H5Tcopy(type())), Handle(H5Dget_space(id())),
                                  Handle(H5Dget_create_plist(id())), H5P_DEFAULT)));
  const auto copy = [](hid_t owner, const char* name, const H5A_info_t* /*info*/, void* target) {
    const Handle from(H5Aopen(owner, name, H5P_DEFAULT));
    const Handle kind(H5Aget_type(from));
    const Handle space(H5Aget_space(from));
    std::vector<std::byte> value(1 + H5Tget_size(kind) * H5Sget_simple_extent_npoints(space));
    const Handle to(
        H5Acreate2(static_cast<Node*>(target)->id(), name, kind, space, H5P_DEFAULT, H5P_DEFAULT));
    if (H5Aread(from, kind, value.data()) < 0) return -1;
    const herr_t status = H5Awrite(to, kind, value.data());
    H5Dvlen_reclaim(kind, space, H5P_DEFAULT, value.data());
    return status;
  };
  check(H5Aiterate2(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, copy, &twin));
  return twin;
}

void Node::close() {
  check(H5Fflush(id(), H5F_SCOPE_LOCAL));
  check(H5Fclose(handle_.release()));
}

Node Node::create_group(const std::string& name) const {
  Node group = child(name);
  group.handle_ = Handle(check(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT,
                                          without_timestamps(H5P_GROUP_CREATE), H5P_DEFAULT)));
  return group;
}

Node Node::create_dataset(const std::string& name, hid_t type, const Dims& shape, const Dims& chunk,
                          bool compressed) const {
  const Handle creation = without_timestamps(H5P_DATASET_CREATE);
  if (!chunk.empty()) check(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  if (compressed) check(H5Pset_filter(creation, kLzfFilter, H5Z_FLAG_OPTIONAL, 0, nullptr));
  Node dataset = child(name);
  dataset.handle_ =
      Handle(check(H5Dcreate2(id(), name.c_str(), type, space_of(shape, !chunk.empty()),
                              H5P_DEFAULT, creation, H5P_DEFAULT)));
  return dataset;
}

void Node::write_box(hid_t type, const Dims& corner, const Dims& box, const void* elements) const {
  if (Dims extent = shape(); extent.front() < corner.front() + box.front()) {
    extent.front() = corner.front() + box.front();
    check(H5Dset_extent(id(), extent.data()));
  }
  check(H5Dwrite(id(), type, space_of(box), select(corner, box), H5P_DEFAULT, elements));
}

void Node::write_all(const std::string& name, hid_t type, const Dims& shape,
                     const void* data) const {
  const Node dataset = create_dataset(name, type, shape);
  check(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
}

void Node::write_string(const std::string& name, const std::string& text) const {
  write_all(name, string_type(common_length({&text, 1})), {}, text.c_str());
}

void Node::write_strings(const std::string& name, std::span<const std::string> texts) const {
  const std::size_t length = common_length(texts);
  write_all(name, string_type(length), {texts.size()}, packed(texts, length).data());
}

void Node::write_attribute(const std::string& name, hid_t type, const void* value,
                           const Dims& shape) const {
  const Handle attribute(
      check(H5Aexists(id(), name.c_str()) > 0
                ? H5Aopen(id(), name.c_str(), H5P_DEFAULT)
                : H5Acreate2(id(), name.c_str(), type, space_of(shape), H5P_DEFAULT, H5P_DEFAULT)));
  check(H5Awrite(attribute, type, value));
}

void Node::set_attribute(const std::string& name, const std::string& text) const {
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  const char* pointer = text.c_str();
  write_attribute(name, type, static_cast<const void*>(&pointer));
}

void Node::set_attribute(const std::string& name, std::int32_t number) const {
  write_attribute(name, H5T_NATIVE_INT32, &number);
}

void Node::set_attribute(const std::string& name, std::span<const double> numbers,
                         bool is_list) const {
  write_attribute(name, H5T_NATIVE_DOUBLE, numbers.data(), is_list ? Dims{numbers.size()} : Dims());
}

}  // namespace rfiscope::hdf5
