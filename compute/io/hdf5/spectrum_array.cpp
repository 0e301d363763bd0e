#include "io/hdf5/spectrum_array.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/error.h"
#include "core/text.h"
#include "io/store.h"

namespace rfiscope::hdf5 {
namespace {

constexpr hsize_t kTileBytes = 1U << 20U;
// Reading through a gap this short costs less than a call of its own.
constexpr hsize_t kGapBytes = 32U << 10U;

hsize_t product(const Dims& dims) {
  return std::accumulate(dims.begin(), dims.end(), hsize_t{1}, std::multiplies());
}

std::string member_name(hid_t type, unsigned member) {
  char* name = H5Tget_member_name(type, member);
  std::string copy = name != nullptr ? name : "";
  H5free_memory(name);
  return copy;
}

bool is_number(H5T_class_t kind) {
  return kind == H5T_INTEGER || kind == H5T_FLOAT;
}

/// Which member of a compound is the real part, if it is a complex number.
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

}  // namespace

bool SpectrumArray::holds_numbers(const Node& dataset) {
  const Handle type = dataset.type();
  const H5T_class_t kind = H5Tget_class(type);
  return is_number(kind) || kind == H5T_ENUM || real_member(type);
}

SpectrumArray::SpectrumArray(Node dataset, int row_axis, int channel_axis)
    : dataset_(std::move(dataset)),
      shape_(dataset_.shape()),
      row_axis_(row_axis),
      channel_axis_(channel_axis) {
  if (!holds_numbers(dataset_)) {
    throw Error("{} in {} holds neither real nor complex numbers.", dataset_.path(),
                dataset_.file());
  }
  if (std::ranges::any_of(shape_,
                          [](hsize_t length) { return length == 0 || length > INT32_MAX; })) {
    throw Error("{} in {} has the shape {}; expected from 1 to {} samples on each axis.",
                dataset_.path(), dataset_.file(), text_of(shape_), INT32_MAX);
  }
  dataset_.require_filters();
  choose_type();
  choose_tile();
}

/// The common types are read as they are stored, since the library converts them slowly.
void SpectrumArray::choose_type() {
  const Handle stored = dataset_.type();
  const std::optional<unsigned> real = real_member(stored);
  const Handle part(real ? H5Tget_member_type(stored, *real) : H5Tcopy(stored));
  const auto is = [&](hid_t type) { return H5Tequal(part, type) > 0; };
  hid_t native = H5T_NATIVE_DOUBLE;
  if (is(H5T_NATIVE_FLOAT)) std::tie(number_, native) = std::pair(Number::float32, hid_t{part});
  if (is(H5T_NATIVE_INT32)) std::tie(number_, native) = std::pair(Number::int32, hid_t{part});
  if (is(H5T_NATIVE_UINT8) || (H5Tget_class(part) == H5T_ENUM && H5Tget_size(part) == 1)) {
    std::tie(number_, native) = std::pair(Number::uint8, hid_t{part});
  }
  complex_ = real.has_value();
  memory_type_ = real ? complex_type(native, member_name(stored, *real).c_str(),
                                     member_name(stored, 1 - *real).c_str())
                      : Handle(H5Tcopy(native));
}

void SpectrumArray::choose_tile() {
  const Handle creation(dataset_.check(H5Dget_create_plist(dataset_.id())));
  filtered_ = H5Pget_nfilters(creation) > 0;
  tile_ = shape_;
  if (H5Pget_layout(creation) == H5D_CHUNKED) {
    dataset_.check(H5Pget_chunk(creation, static_cast<int>(tile_.size()), tile_.data()));
    return;
  }
  hsize_t room = kTileBytes / H5Tget_size(memory_type_);
  for (auto length = tile_.rbegin(); length != tile_.rend(); ++length) {
    *length = std::clamp<hsize_t>(room, 1, *length);
    room /= *length;
  }
}

Dims SpectrumArray::position_of(const Spectrum& spectrum) const {
  Dims position(shape_.size());
  auto plane = static_cast<hsize_t>(spectrum.plane);
  for (auto axis = static_cast<int>(shape_.size()) - 1; axis >= 0; --axis) {
    if (axis == row_axis_ || axis == channel_axis_) continue;
    position[axis] = plane % shape_[axis];
    plane /= shape_[axis];
  }
  position[row_axis_] = spectrum.row;
  return position;
}

auto SpectrumArray::in_file_order(std::span<const Spectrum> spectra) const -> std::vector<Located> {
  std::vector<Located> order;
  order.reserve(spectra.size());
  for (const Spectrum& spectrum : spectra) {
    const Dims position = position_of(spectrum);
    hsize_t plane_tile = 0;
    for (int axis = 0; axis < std::ssize(shape_); ++axis) {
      if (axis == row_axis_ || axis == channel_axis_) continue;
      plane_tile = plane_tile * shape_[axis] + position[axis] / tile_[axis];
    }
    order.push_back({spectrum.row / static_cast<std::int64_t>(tile_[row_axis_]),
                     static_cast<std::int64_t>(plane_tile), &spectrum});
  }
  std::ranges::sort(order, {}, [](const Located& at) {
    return std::tuple(at.row_tile, at.plane_tile, at.spectrum->row);
  });
  return order;
}

/// Reads spectra that share a tile of rows and planes.
template <class T>
void SpectrumArray::read_run(std::span<const Located> run, bool as_labels,
                             std::vector<T>& scratch) const {
  Dims corner = position_of(*run.front().spectrum);
  Dims box(shape_.size());
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    corner[axis] -= corner[axis] % tile_[axis];
    box[axis] = std::min(tile_[axis], shape_[axis] - corner[axis]);
  }
  corner[row_axis_] = run.front().spectrum->row;
  box[row_axis_] = run.back().spectrum->row - run.front().spectrum->row + 1;

  hsize_t first = shape_[channel_axis_];
  hsize_t end = 0;
  std::vector<Dims> positions;
  for (const Located& at : run) {
    first = std::min<hsize_t>(first, at.spectrum->channels.first);
    end = std::max<hsize_t>(end, at.spectrum->channels.end());
    positions.push_back(position_of(*at.spectrum));
  }

  const hsize_t width = tile_[channel_axis_];
  for (hsize_t start = first; start < end; start += box[channel_axis_]) {
    corner[channel_axis_] = start;
    box[channel_axis_] = std::min(end, (start / width + 1) * width) - start;
    Dims strides(box.size(), complex_ ? 2 : 1);
    for (std::size_t axis = box.size() - 1; axis > 0; --axis) {
      strides[axis - 1] = strides[axis] * box[axis];
    }
    scratch.resize(std::max<std::size_t>(scratch.size(), strides[0] * box[0]));
    dataset_.read_box(memory_type_, corner, box, scratch.data());

    const Span held{static_cast<int>(start), static_cast<int>(box[channel_axis_])};
    for (std::size_t i = 0; i < run.size(); ++i) {
      const Spectrum& spectrum = *run[i].spectrum;
      const Span wanted = spectrum.channels.within(held);
      if (wanted.count == 0) continue;
      positions[i][channel_axis_] = wanted.first;
      const T* numbers = scratch.data();
      for (std::size_t axis = 0; axis < box.size(); ++axis) {
        numbers += (positions[i][axis] - corner[axis]) * strides[axis];
      }
      (as_labels ? store_labels<T>
                 : store_values<T>)(numbers, strides[channel_axis_], wanted.count,
                                    spectrum.target.from(wanted.first - spectrum.channels.first));
    }
  }
}

void SpectrumArray::read(std::span<const Spectrum> spectra, bool as_labels,
                         const Progress& progress) const {
  prepare_library();
  const std::vector<Located> order = in_file_order(spectra);
  const hsize_t row_bytes = product(tile_) / tile_[row_axis_] * H5Tget_size(memory_type_);
  const auto parts_run = [&](const Located& a, const Located& b) {
    const auto gap =
        static_cast<hsize_t>(std::max<std::int64_t>(b.spectrum->row - a.spectrum->row, 1));
    return a.row_tile != b.row_tile || a.plane_tile != b.plane_tile ||
           (!filtered_ && (gap - 1) * row_bytes > kGapBytes);
  };
  const auto read_as = [&](auto scratch) {
    for (auto first = order.begin(), end = first; first != order.end(); first = end) {
      progress(static_cast<double>(first - order.begin()) / static_cast<double>(order.size()));
      end = std::adjacent_find(first, order.end(), parts_run);
      if (end != order.end()) ++end;
      read_run({first, end}, as_labels, scratch);
    }
  };
  if (number_ == Number::uint8) read_as(std::vector<std::uint8_t>());
  if (number_ == Number::int32) read_as(std::vector<std::int32_t>());
  if (number_ == Number::float32) read_as(std::vector<float>());
  if (number_ == Number::float64) read_as(std::vector<double>());
}

void SpectrumArray::read_values(std::span<const Spectrum> spectra, const Progress& progress) const {
  read(spectra, false, progress);
}

void SpectrumArray::read_labels(std::span<const Spectrum> spectra, const Progress& progress) const {
  if (complex_) {
    throw Error("{} in {} is complex; expected labels.", dataset_.path(), dataset_.file());
  }
  read(spectra, true, progress);
}

}  // namespace rfiscope::hdf5
