// Opening and reading. node_writing.cpp has the other half of Node.

#include "storage/hdf5/node.h"

#include <fmt/ranges.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "core/error.h"
#include "core/text.h"
#include "storage/file_lock.h"
#include "storage/hdf5/filters.h"

#ifndef H5_HAVE_THREADSAFE
#error "rfiscope reads and writes in several threads, and needs an HDF5 built with thread safety."
#endif

namespace rfiscope::hdf5 {
namespace {

/// The deepest entry of the library's error stack.
struct Failure {
  std::string text = "unknown cause";
  hid_t kind = H5I_INVALID_HID;

  static Failure last() {
    Failure failure;
    const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* target) {
      if (depth == 0 && error->desc != nullptr)
        *static_cast<Failure*>(target) = {error->desc, error->min_num};
      return herr_t{0};
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &failure);
    return failure;
  }

  /// The `errno` of the system call that failed; 0 if none did.
  int system_error() const {
    constexpr std::string_view kMark = "errno = ";
    const std::size_t at = text.find(kMark);
    return at == std::string::npos ? 0 : std::atoi(&text[at + kMark.size()]);
  }

  bool is_lock_failure() const { return kind == H5E_CANTLOCKFILE; }
  bool disk_has_no_locks() const { return is_lock_failure() && system_error() != EWOULDBLOCK; }

  /// Returns the end of a message, without the addresses and clock times in the library's text.
  std::string cause(bool writing) const {
    const std::string brief = text.substr(0, text.find_first_of(",:\n"));
    if (kind == H5E_TRUNCATED) return "the file is truncated";
    if (disk_has_no_locks()) return "its disk has no locks; set HDF5_USE_FILE_LOCKING=FALSE";
    if (is_lock_failure())
      return writing ? "another program has it open" : "another program is writing to it";
    if (system_error() != 0) return lower_case(std::generic_category().message(system_error()));
    if (kind == H5E_CANTOPENFILE) return fmt::format("HDF5 reports '{}'", brief);
    if (kind == H5E_VERSION || kind == H5E_CANTLOAD || text.starts_with("bad version number")) {
      return fmt::format("it may need a newer HDF5 library than the {}.{}.{} of this rfiscope ({})",
                         H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE, brief);
    }
    return fmt::format("it is damaged or of the wrong kind ({})", brief);
  }
};

/// Decodes `count` strings of fixed or variable length, which `read(buffer)` fetches.
template <class Read>
std::vector<std::string> decode_strings(hid_t type, std::size_t count, Read read) {
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    read(static_cast<void*>(pointers.data()));
    for (char* pointer : pointers) {
      texts.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
  } else {
    const std::size_t length = H5Tget_size(type);
    std::string all(count * length, '\0');
    read(all.data());
    for (std::size_t at = 0; at < all.size(); at += length) {
      texts.emplace_back(&all[at], strnlen(&all[at], length));
    }
  }
  for (std::string& text : texts) text.erase(text.find_last_not_of(' ') + 1);
  return texts;
}

}  // namespace

std::string text_of(const Dims& shape) {
  return fmt::format("({})", fmt::join(shape, ", "));
}

void prepare_library() {
  [[maybe_unused]] static const bool once = [] {
    H5dont_atexit();  // HDF5's clean-up crashes on a file that a full disk kept from closing.
    prepare_filters();
    return true;
  }();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Handle complex_type(hid_t part, const char* real, const char* imaginary) {
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)));
  H5Tinsert(type, real, 0, part);
  H5Tinsert(type, imaginary, H5Tget_size(part), part);
  return type;
}

bool Node::is_hdf5(const Path& path) {
  prepare_library();
  return H5Fis_hdf5(path.c_str()) > 0;
}

Node Node::open_file(const Path& path) {
  prepare_library();
  constexpr std::uintmax_t kLeastBytes = 128;  // HDF5 misses a truncation in its superblock.
  std::error_code gone;
  if (std::filesystem::file_size(path, gone) < kLeastBytes) {
    throw Error("Cannot read {}: the file is truncated.", path.string());
  }
  Node file(path.string(), "", false);
  // Readers ask for whole chunks or for the rows that they need, so a cache would only read more.
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_cache(access, 0, 0, 0, 0);
  H5Pset_sieve_buf_size(access, 0);
  file.open_with(path, access,
                 [&](hid_t list) { return H5Fopen(path.c_str(), H5F_ACC_RDONLY, list); });
  return file;
}

void Node::open_with(const Path& path, hid_t access, const std::function<hid_t(hid_t)>& call) {
  hid_t file = call(access);
  // Ask the disk itself whether it has locks. If this process already has the file open without
  // one, HDF5 reports mismatched flags instead of a failed lock.
  if (file < 0 && FileLock::is_unsupported_at(path)) {
    H5Pset_file_locking(access, false, true);
    file = call(access);
  }
  handle_ = Handle(check(file));
}

void Node::fail() const {
  const std::string cause = Failure::last().cause(writing_);
  if (writing_) throw Error("Cannot write {}: {}.", file_, cause);
  if (path_.empty()) throw Error("Cannot read {}: {}.", file_, cause);
  throw Error("Cannot read {} in {}: {}.", path_, file_, cause);
}

Node Node::child(const std::string& name) const {
  return {file_, name.starts_with('/') ? name : (path_ == "/" ? "" : path_) + "/" + name, writing_};
}

std::string Node::holding_file() const {
  std::string name(check(H5Fget_name(id(), nullptr, 0)), '\0');
  check(H5Fget_name(id(), name.data(), name.size() + 1));
  return name;
}

bool Node::has(const std::string& name) const {
  return H5Oexists_by_name(id(), name.c_str(), H5P_DEFAULT) > 0;
}

Node Node::open(const std::string& name) const {
  Node node = child(name);
  if (!has(name)) throw Error("{} has no {}.", file_, node.path_);
  node.handle_ = Handle(node.check(H5Oopen(id(), name.c_str(), H5P_DEFAULT)));
  return node;
}

std::vector<std::string> Node::datasets() const {
  std::vector<std::string> paths;
  const auto collect = [](hid_t, const char* name, const H5O_info_t* info, void* found) {
    if (info->type == H5O_TYPE_DATASET) {
      static_cast<std::vector<std::string>*>(found)->push_back(std::string("/") + name);
    }
    return herr_t{0};
  };
  check(H5Ovisit2(id(), H5_INDEX_NAME, H5_ITER_INC, collect, &paths, H5O_INFO_BASIC));
  return paths;
}

Dims Node::shape() const {
  if (!is_dataset()) throw Error("{} in {} is a group; expected an array.", path_, file_);
  const Handle space(check(H5Dget_space(id())));
  Dims shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

Dims Node::chunk() const {
  const Handle creation(check(H5Dget_create_plist(id())));
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {};
  Dims chunk(shape().size());
  check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  return chunk;
}

std::size_t Node::plausible_count(std::size_t element_bytes) const {
  constexpr double kBestCompression = 1100;  // Deflate's limit.
  double count = 1;
  for (const hsize_t length : shape()) count *= static_cast<double>(length);
  const auto stored = static_cast<double>(H5Dget_storage_size(id()));
  const double held = std::min(stored, static_cast<double>(std::filesystem::file_size(file_)));
  if (count * static_cast<double>(element_bytes) > 8 * kBestCompression * held + 1e6) {
    throw Error("{} in {} claims the shape {}, far more than the file holds.", path_, file_,
                text_of(shape()));
  }
  return static_cast<std::size_t>(count);
}

void Node::require_filters() const {
  const Handle creation(check(H5Dget_create_plist(id())));
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    FilterSettings settings{};
    std::size_t count = settings.size();
    const H5Z_filter_t filter =
        check(H5Pget_filter2(creation, i, nullptr, &count, settings.data(), 0, nullptr, nullptr));
    if (const auto lack = missing_filter_advice(filter, settings))
      throw Error("{} in {} needs {}.", path_, file_, *lack);
  }
}

void Node::read_all(hid_t type, void* elements) const {
  require_filters();
  check(H5Dread(id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements));
}

std::vector<std::string> Node::read_strings() const {
  const Handle stored = type();
  if (H5Tget_class(stored) != H5T_STRING) throw Error("{} in {} is not text.", path_, file_);
  return decode_strings(stored, plausible_count(H5Tget_size(stored)),
                        [&](void* buffer) { read_all(stored, buffer); });
}

std::vector<double> Node::attribute_numbers(const std::string& name) const {
  if (H5Aexists(id(), name.c_str()) <= 0) return {};
  const Handle attribute(check(H5Aopen(id(), name.c_str(), H5P_DEFAULT)));
  std::vector<double> numbers(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
  if (!numbers.empty()) check(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()));
  return numbers;
}

std::string Node::attribute_text(const std::string& name) const {
  if (H5Aexists(id(), name.c_str()) <= 0) return {};
  const Handle attribute(check(H5Aopen(id(), name.c_str(), H5P_DEFAULT)));
  const Handle stored(H5Aget_type(attribute));
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)));
  if (H5Tget_class(stored) != H5T_STRING || count != 1) return {};
  return decode_strings(stored, 1, [&](void* buffer) { check(H5Aread(attribute, stored, buffer)); })
      .front();
}

Handle Node::select(const Dims& corner, const Dims& box) const {
  Handle space(check(H5Dget_space(id())));
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, corner.data(), nullptr, box.data(), nullptr));
  return space;
}

void Node::read_box(hid_t type, const Dims& corner, const Dims& box, void* elements) const {
  const Handle memory(H5Screate_simple(static_cast<int>(box.size()), box.data(), nullptr));
  check(H5Dread(id(), type, memory, select(corner, box), H5P_DEFAULT, elements));
}

}  // namespace rfiscope::hdf5
