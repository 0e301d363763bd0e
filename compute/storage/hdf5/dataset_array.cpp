#include "storage/hdf5/dataset_array.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <optional>

#include "core/crash_context.h"
#include "core/text.h"
#include "storage/hdf5/array_sources.h"
#include "storage/hdf5/filters.h"
#include "storage/lzf.h"
#include "storage/raw_array.h"
#include "storage/raw_file.h"

namespace rfiscope::hdf5 {
namespace {

using Number = StoredArray::Number;

std::string member_name(hid_t type, unsigned member) {
  char* name = H5Tget_member_name(type, member);
  std::string copy = name != nullptr ? name : "";
  H5free_memory(name);
  return copy;
}

bool is_number(H5T_class_t kind) {
  return kind == H5T_INTEGER || kind == H5T_FLOAT;
}

/// Returns the index of the real member, or nothing if the type is not a complex number.
std::optional<unsigned> real_member(hid_t type) {
  if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2) return std::nullopt;
  if (!is_number(H5Tget_member_class(type, 0)) || !is_number(H5Tget_member_class(type, 1))) {
    return std::nullopt;
  }
  for (const unsigned real : {0U, 1U}) {
    const std::string names =
        lower_case(member_name(type, real) + " " + member_name(type, 1 - real));
    if (names == "r i" || names == "re im" || names == "real imag") return real;
  }
  return std::nullopt;
}

class DatasetArray final : public StoredArray {
 public:
  explicit DatasetArray(Node dataset) : dataset_(std::move(dataset)) {
    form_.name = fmt::format("{} in {}", dataset_.path(), dataset_.file());
    const Dims shape = dataset_.shape();
    form_.shape.assign(shape.begin(), shape.end());
    if (!holds_numbers(dataset_))
      throw Error("{} holds neither real nor complex numbers.", form_.name);
    dataset_.require_filters();
    choose_type();

    const Handle creation(dataset_.check(H5Dget_create_plist(dataset_.id())));
    is_virtual_ = H5Pget_layout(creation) == H5D_VIRTUAL;
    form_.parts = sources_.emplace(dataset_).files;
    form_.compressed = H5Pget_nfilters(creation) > 0;
    const Dims chunk = dataset_.chunk();
    form_.chunk.assign(chunk.begin(), chunk.end());
    const bool as_stored = H5Tequal(dataset_.type(), memory_type_) > 0;
    lzf_only_ =
        as_stored && H5Pget_nfilters(creation) == 1 &&
        H5Pget_filter2(creation, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr) == kLzfFilter;
    const haddr_t offset = H5Dget_offset(dataset_.id());
    const bool in_this_file = Path(dataset_.holding_file()) == Path(dataset_.file());
    // Check the storage size: after a user block, an unallocated array's offset looks valid.
    if (H5Pget_layout(creation) == H5D_CONTIGUOUS && H5Pget_external_count(creation) == 0 &&
        H5Dget_storage_size(dataset_.id()) > 0 && in_this_file && as_stored) {
      // The library allows one thread at a time, and cannot prefetch.
      raw_ = open_raw_array(std::make_shared<RawFile>(dataset_.file()),
                            static_cast<std::int64_t>(offset), form_.shape, Encoding::of(form_));
    }
  }

  void read(const Box& box, void* numbers) const override {
    if (raw_) {
      raw_->read(box, numbers);
      return;
    }
    if (lzf_only_ && decompress_chunk(box, numbers)) return;
    const CrashContext crash_context(file_);
    const std::scoped_lock lock(mutex_);
    prepare_library();
    dataset_.read_box(memory_type_, {box.corner.begin(), box.corner.end()},
                      {box.shape.begin(), box.shape.end()}, numbers);
  }

  std::vector<Box> unwritten(const Box& box) const override {
    if (sources_->has_silent_gaps) {
      throw Error(
          "{} is virtual, and its sources leave parts of it empty; give it NaN as its fill value.",
          form_.name);
    }
    if (raw_ || is_virtual_) return {};
    const CrashContext crash_context(file_);
    const std::scoped_lock lock(mutex_);
    prepare_library();
    std::vector<Box> boxes;
    for (const auto& [corner, shape] : unwritten_parts(
             dataset_, {form_.chunk.begin(), form_.chunk.end()},
             {box.corner.begin(), box.corner.end()}, {box.shape.begin(), box.shape.end()}))
      boxes.push_back({{corner.begin(), corner.end()}, {shape.begin(), shape.end()}});
    return boxes;
  }

  void prefetch(const Box& box) const override {
    if (raw_) raw_->prefetch(box);
  }

 private:
  /// The common types are read as they are stored, since the library converts them slowly.
  void choose_type() {
    const Handle stored = dataset_.type();
    const std::optional<unsigned> real = real_member(stored);
    const Handle part(real ? H5Tget_member_type(stored, *real) : H5Tcopy(stored));
    const auto is = [&](hid_t type) { return H5Tequal(part, type) > 0; };
    form_.number = Number::float64;
    if (is(H5T_NATIVE_FLOAT)) form_.number = Number::float32;
    if (is(H5T_NATIVE_INT32)) form_.number = Number::int32;
    if (is(H5T_NATIVE_UINT8) || (H5Tget_class(part) == H5T_ENUM && H5Tget_size(part) == 1)) {
      form_.number = Number::uint8;
    }
    const hid_t native = form_.number == Number::float64 ? H5T_NATIVE_DOUBLE : hid_t{part};
    form_.complex = real.has_value();
    if (H5Tget_class(part) == H5T_INTEGER)
      form_.integers = {static_cast<int>(H5Tget_precision(part)), H5Tget_sign(part) == H5T_SGN_2};
    memory_type_ = real ? complex_type(native, member_name(stored, *real).c_str(),
                                       member_name(stored, 1 - *real).c_str())
                        : Handle(H5Tcopy(native));
  }

  /// Decompresses whole rows of one LZF chunk outside the library's lock. False if it cannot.
  bool decompress_chunk(const Box& box, void* numbers) const {
    const Extents& chunk = form_.chunk;
    const std::int64_t skipped = box.corner[0] % chunk[0];
    std::int64_t row_bytes = form_.element_bytes();
    for (std::size_t axis = 1; axis < chunk.size(); ++axis) {
      if (box.shape[axis] != chunk[axis] || box.corner[axis] % chunk[axis] != 0) return false;
      row_bytes *= chunk[axis];
    }
    if (skipped + box.shape[0] > chunk[0]) return false;

    Dims corner(box.corner.begin(), box.corner.end());
    corner[0] -= skipped;
    std::vector<std::byte> packed;
    {
      const CrashContext crash_context(file_);
      const std::scoped_lock lock(mutex_);
      prepare_library();
      hsize_t bytes = 0;
      std::uint32_t filters_skipped = 0;
      if (H5Dget_chunk_storage_size(dataset_.id(), corner.data(), &bytes) < 0 || bytes == 0 ||
          std::cmp_greater(bytes, row_bytes * chunk[0])) {
        return false;
      }
      packed.resize(bytes);
      dataset_.check(H5Dread_chunk(dataset_.id(), H5P_DEFAULT, corner.data(), &filters_skipped,
                                   packed.data()));
      if (filters_skipped != 0) return false;
    }
    if (box.shape[0] == chunk[0])
      return expand_lzf(packed, std::span(static_cast<std::byte*>(numbers), row_bytes * chunk[0]));
    std::vector<std::byte> whole(row_bytes * chunk[0]);
    if (!expand_lzf(packed, whole)) return false;
    std::memcpy(numbers, &whole[skipped * row_bytes], box.shape[0] * row_bytes);
    return true;
  }

  Node dataset_;
  std::optional<ArraySources> sources_;
  bool is_virtual_ = false;
  std::string file_ = dataset_.file();
  bool lzf_only_ = false;
  Handle memory_type_;
  std::unique_ptr<StoredArray> raw_;
  mutable std::mutex mutex_;
};

}  // namespace

bool holds_numbers(const Node& dataset) {
  const Handle type = dataset.type();
  const H5T_class_t kind = H5Tget_class(type);
  return is_number(kind) || kind == H5T_ENUM || real_member(type);
}

std::unique_ptr<StoredArray> open_array(Node dataset) {
  return std::make_unique<DatasetArray>(std::move(dataset));
}

}  // namespace rfiscope::hdf5
