// A C++ wrapper around the HDF5 library's files, groups and datasets.

#pragma once

#include <hdf5.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/files.h"

namespace rfiscope::hdf5 {

using Dims = std::vector<hsize_t>;

/// "(36, 1024, 2)".
std::string text_of(const Dims& shape);

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    // If a dataset's last write fails, only H5Dclose forgets its identifier. Otherwise the library
    // would use the freed dataset when it next closes a file.
    if (id_ >= 0) (H5Iget_type(id_) == H5I_DATASET ? H5Dclose : H5Idec_ref)(id_);
  }

  operator hid_t() const { return id_; }  // NOLINT(*-explicit-*): it stands in for one in C calls.
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Turns off the library's error printing on the calling thread, and registers the LZF filter.
void prepare_library();

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  return std::is_same_v<T, std::uint8_t> ? H5T_NATIVE_UINT8 : H5I_INVALID_HID;
}

/// The compound that h5py reads as a complex number.
Handle complex_type(hid_t part, const char* real = "r", const char* imaginary = "i");
/// The enumeration that h5py reads as a boolean.
Handle boolean_type();
Handle string_type(std::size_t length);

/// A file, group or dataset. Every failure throws an Error that names the file.
class Node {
 public:
  static bool is_hdf5(const Path& path);
  static Node open_file(const Path& path);
  static Node create_file(const PendingFile& file) {
    return create_file(file.temporary(), file.target().string());
  }
  /// Messages call the file `name`.
  static Node create_file(const Path& path, std::string name);
  /// `after_crash` ignores what a killed writer leaves behind: the "open for writing" status flag,
  /// and a file that is shorter than its header claims.
  static Node open_for_update(const Path& path, bool after_crash = false);
  /// Closes a written file, and throws if that fails. All its other nodes must be gone.
  void close();

  hid_t id() const { return handle_; }
  const std::string& file() const { return file_; }
  const std::string& path() const { return path_; }
  /// The file that holds the object, which differs from `file` after an external link.
  std::string holding_file() const;

  bool has(const std::string& name) const;
  Node open(const std::string& name) const;
  bool is_dataset() const { return H5Iget_type(id()) == H5I_DATASET; }
  /// Lists the paths of all datasets below this node.
  std::vector<std::string> datasets() const;
  Dims shape() const;
  /// Empty unless the dataset is stored in chunks.
  Dims chunk() const;
  Handle type() const { return Handle(check(H5Dget_type(id()))); }

  /// Reads the whole dataset, flattened.
  template <class T>
  std::vector<T> read() const {
    std::vector<T> elements(plausible_count(sizeof(T)));
    read_all(native_type<T>(), elements.data());
    return elements;
  }
  std::vector<std::string> read_strings() const;
  /// Empty if there is no such attribute.
  std::vector<double> attribute_numbers(const std::string& name) const;
  std::string attribute_text(const std::string& name) const;
  void read_box(hid_t type, const Dims& corner, const Dims& box, void* elements) const;

  Node create_group(const std::string& name) const;
  /// The dataset is contiguous if `chunk` is empty; otherwise its first axis can grow.
  Node create_dataset(const std::string& name, hid_t type, const Dims& shape,
                      const Dims& chunk = {}, bool compressed = false) const;
  /// Creates an anonymous, empty dataset with the same type, shape, storage and attributes.
  Node create_anonymous_like() const;
  /// Grows a chunked dataset to hold the box.
  void write_box(hid_t type, const Dims& corner, const Dims& box, const void* elements) const;

  /// Writes a new dataset, which is 1-D unless `shape` is given.
  template <class T>
  void write(const std::string& name, const std::vector<T>& elements, Dims shape = {}) const {
    if (shape.empty()) shape = {elements.size()};
    write_all(name, native_type<T>(), shape, elements.data());
  }
  template <class T>
  void write_scalar(const std::string& name, T value) const {
    write_all(name, native_type<T>(), {}, &value);
  }
  /// Strings are written with a fixed length, so h5py reads them as bytes.
  void write_string(const std::string& name, const std::string& text) const;
  void write_strings(const std::string& name, std::span<const std::string> texts) const;
  /// An existing attribute is overwritten in place, and must have the same type and size.
  void set_attribute(const std::string& name, const std::string& text) const;
  void set_attribute(const std::string& name, std::int32_t number) const;
  void set_attribute(const std::string& name, std::span<const double> numbers, bool is_list) const;

  /// Returns a library call's result, or throws an Error if it is negative.
  template <class Status>
  Status check(Status status) const {
    if (status < 0) fail();
    return status;
  }
  void require_filters() const;

 private:
  Node(std::string file, std::string path, bool writing)
      : file_(std::move(file)), path_(std::move(path)), writing_(writing) {}

  /// Opens or creates the file by `call(access)`. Retries without a lock if the disk has none.
  void open_with(const Path& path, hid_t access, const std::function<hid_t(hid_t)>& call);
  Node child(const std::string& name) const;
  [[noreturn]] void fail() const;
  std::size_t plausible_count(std::size_t element_bytes) const;
  void read_all(hid_t type, void* elements) const;
  void write_all(const std::string& name, hid_t type, const Dims& shape, const void* data) const;
  void write_attribute(const std::string& name, hid_t type, const void* value,
                       const Dims& shape = {}) const;
  Handle select(const Dims& corner, const Dims& box) const;

  Handle handle_;
  std::string file_;
  std::string path_;
  bool writing_;
};

/// Concatenates the strings, each padded with zeros to `length`.
std::string packed(std::span<const std::string> texts, std::size_t length);
/// Returns the length of the longest string, and at least 1.
std::size_t common_length(std::span<const std::string> texts);

}  // namespace rfiscope::hdf5
