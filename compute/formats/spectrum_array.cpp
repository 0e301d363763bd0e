#include "formats/spectrum_array.h"

#include <algorithm>
#include <cmath>

#include "catalogue/store_samples.h"
#include "core/error.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kTileBytes = 1 << 19;
constexpr std::int64_t kLongestRowRun = 2048;
// Reading through a gap this short costs less than a separate read.
constexpr std::int64_t kGapBytes = 32 << 10;
/// The same in the scratch file, which is mostly in the system's cache.
constexpr std::int64_t kScratchGapBytes = 4 << 10;

}  // namespace

SpectrumArray::SpectrumArray(std::unique_ptr<StoredArray> array, int row_axis, int channel_axis,
                             ExpandedChunks& expanded)
    : array_(std::move(array)),
      row_axis_(row_axis),
      channel_axis_(channel_axis),
      expanded_(expanded) {
  const auto absurd = [](std::int64_t length) { return length < 1 || length > INT32_MAX; };
  if (std::ranges::any_of(form().shape, absurd)) {
    throw Error("{} has the shape {}; expected from 1 to {} samples on each axis.", form().name,
                text_of(form().shape), INT32_MAX);
  }
  choose_tile();
  row_bytes_ = elements_in(tile_) / tile_[row_axis_] * form().element_bytes();
}

void SpectrumArray::choose_tile() {
  tile_ = form().chunk;
  if (!tile_.empty()) return;
  tile_ = form().shape;
  // If rows vary faster than channels, limit them so that a tile still spans several channels.
  if (row_axis_ > channel_axis_) tile_[row_axis_] = std::min(tile_[row_axis_], kLongestRowRun);
  std::int64_t room = kTileBytes / form().element_bytes();
  for (auto axis = static_cast<int>(tile_.size()) - 1; axis >= 0; --axis) {
    const bool outermost_plane = axis < std::min(row_axis_, channel_axis_);
    tile_[axis] = outermost_plane ? 1 : std::clamp<std::int64_t>(room, 1, tile_[axis]);
    room /= tile_[axis];
  }
}

/// Calls `visit(axis, index)`, fastest axis first.
template <class Visit>
void SpectrumArray::for_each_plane_axis(std::int64_t plane, Visit visit) const {
  const Extents& shape = form().shape;
  for (auto axis = static_cast<int>(shape.size()) - 1; axis >= 0; --axis) {
    if (axis == row_axis_ || axis == channel_axis_) continue;
    visit(axis, plane % shape[axis]);
    plane /= shape[axis];
  }
}

auto SpectrumArray::in_file_order(std::span<const Spectrum> spectra) const -> std::vector<Located> {
  Extents strides(tile_.size(), 1);
  for (std::size_t axis = tile_.size() - 1; axis > 0; --axis) {
    const bool counted = static_cast<int>(axis) != channel_axis_;
    strides[axis - 1] = strides[axis] * (counted ? divide_up(form().shape[axis], tile_[axis]) : 1);
  }
  std::vector<Located> order;
  order.reserve(spectra.size());
  for (const Spectrum& spectrum : spectra) {
    std::int64_t tile = spectrum.row / tile_[row_axis_] * strides[row_axis_];
    for_each_plane_axis(spectrum.plane, [&](int axis, std::int64_t index) {
      tile += index / tile_[axis] * strides[axis];
    });
    order.push_back({tile, spectrum.row, &spectrum});
  }
  std::ranges::sort(order, [](const Located& a, const Located& b) {
    return a.tile != b.tile ? a.tile < b.tile : a.row < b.row;
  });
  return order;
}

bool SpectrumArray::is_far(const Located& a, const Located& b, std::int64_t gap_bytes) const {
  return (b.row - a.row - 1) * row_bytes_ > gap_bytes;
}

auto SpectrumArray::tasks_of(std::span<const Located> order) const -> std::vector<Task> {
  const auto apart = [&](const Located& a, const Located& b) {
    return a.tile != b.tile || (!form().compressed && is_far(a, b, kGapBytes));
  };
  const std::int64_t chunk_width = tile_[channel_axis_];
  std::vector<Task> tasks;
  for (auto first = order.begin(), end = first; first != order.end(); first = end) {
    end = std::adjacent_find(first, order.end(), apart);
    if (end != order.end()) ++end;
    Span channels;
    for (auto at = first; at != end; ++at) channels = cover(channels, at->spectrum->channels);
    // Fetch several small chunks in one read, unless each may come from the scratch file.
    const std::int64_t bytes = row_bytes_ * ((end - 1)->row - first->row + 1);
    const std::int64_t width =
        chunk_width * std::max<std::int64_t>(1, form().compressed ? 1 : kTileBytes / bytes);
    for (std::int64_t start = channels.first, stop = 0; start < channels.end(); start = stop) {
      stop = std::min<std::int64_t>(channels.end(), (start / width + 1) * width);
      tasks.push_back({{first, end}, {static_cast<int>(start), static_cast<int>(stop - start)}});
    }
  }
  return tasks;
}

Box SpectrumArray::box_of(const Task& task) const {
  const Spectrum& first = *task.spectra.front().spectrum;
  Box box{Extents(tile_.size()), Extents(tile_.size())};
  for_each_plane_axis(first.plane, [&](int axis, std::int64_t index) {
    box.corner[axis] = index - index % tile_[axis];
    box.shape[axis] = std::min(tile_[axis], form().shape[axis] - box.corner[axis]);
  });
  box.corner[row_axis_] = first.row;
  box.shape[row_axis_] = task.spectra.back().row - first.row + 1;
  box.corner[channel_axis_] = task.channels.first;
  box.shape[channel_axis_] = task.channels.count;
  return box;
}

Box SpectrumArray::chunk_at(const Task& task) const {
  Box chunk = box_of(task);
  for (std::size_t axis = 0; axis < tile_.size(); ++axis) {
    chunk.corner[axis] -= chunk.corner[axis] % tile_[axis];
    chunk.shape[axis] = std::min(tile_[axis], form().shape[axis] - chunk.corner[axis]);
  }
  return chunk;
}

void SpectrumArray::invalidate(const Task& task, const Box& unwritten) const {
  const auto span_of = [&](int axis) {
    return Span{static_cast<int>(unwritten.corner[axis]), static_cast<int>(unwritten.shape[axis])};
  };
  for (const Located& at : task.spectra) {
    const Spectrum& spectrum = *at.spectrum;
    bool inside = span_of(row_axis_).contains(static_cast<int>(spectrum.row));
    for_each_plane_axis(spectrum.plane, [&](int axis, std::int64_t index) {
      inside = inside && span_of(axis).contains(static_cast<int>(index));
    });
    const Span lost = spectrum.channels.within(task.channels).within(span_of(channel_axis_));
    if (!inside || lost.count == 0) continue;
    const Destination target = spectrum.target.from(lost.first - spectrum.channels.first);
    std::fill(target.values, target.from(lost.count).values, 0);
    std::fill_n(target.masks, lost.count, kInvalid);
  }
}

template <class T>
void SpectrumArray::copy(const Task& task, const StoredArray& source, const Extents& origin,
                         Role role, Scratch& scratch) const {
  const Box box = box_of(task);
  Extents strides(box.shape.size(), form().complex ? 2 : 1);
  for (std::size_t axis = strides.size() - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * box.shape[axis];
  }
  T* numbers = scratch.room_for<T>(strides[0] * box.shape[0]);
  Box in_source = box;
  for (std::size_t axis = 0; axis < origin.size(); ++axis) in_source.corner[axis] -= origin[axis];
  source.read(in_source, numbers);

  for (const Located& at : task.spectra) {
    const Spectrum& spectrum = *at.spectrum;
    const Span wanted = spectrum.channels.within(task.channels);
    if (wanted.count == 0) continue;
    const T* first = numbers;
    const auto move_to = [&](int axis, std::int64_t index) {
      first += (index - box.corner[axis]) * strides[axis];
    };
    for_each_plane_axis(spectrum.plane, move_to);
    move_to(row_axis_, spectrum.row);
    move_to(channel_axis_, wanted.first);
    if constexpr (std::is_floating_point_v<T>) {
      for (std::int64_t i = 0; role == Role::labels && i < wanted.count; ++i) {
        const T label = first[i * strides[channel_axis_]];
        if (label != std::trunc(label))
          throw Error("{} holds {}; expected labels, such as 0 and 1.", form().name, label);
      }
    }
    const auto store = std::array{store_values<T>, store_labels<T>, store_weights<T>,
                                  store_strengths<T>}[static_cast<int>(role)];
    store(first, strides[channel_axis_], wanted.count,
          spectrum.target.from(wanted.first - spectrum.channels.first));
  }
}

void SpectrumArray::run(const Task& task, Role role, Scratch& scratch) const {
  constexpr std::array kCopies{&SpectrumArray::copy<std::uint8_t>,
                               &SpectrumArray::copy<std::int32_t>, &SpectrumArray::copy<float>,
                               &SpectrumArray::copy<double>};
  const auto copy_part = kCopies.at(static_cast<int>(form().number));
  std::unique_ptr<StoredArray> expanded;
  Box chunk;
  if (form().compressed) {
    chunk = chunk_at(task);
    double wanted = 0;
    for (const Located& at : task.spectra)
      wanted += at.spectrum->channels.within(task.channels).count;
    expanded =
        expanded_.find(*array_, chunk, wanted / static_cast<double>(elements_in(chunk.shape)));
  }
  if (!expanded) (this->*copy_part)(task, *array_, {}, role, scratch);
  for (auto first = task.spectra.begin(), end = first; expanded && first != task.spectra.end();
       first = end) {
    for (++end; end != task.spectra.end() && !is_far(*(end - 1), *end, kScratchGapBytes);) ++end;
    (this->*copy_part)({{first, end}, task.channels}, *expanded, chunk.corner, role, scratch);
  }
  // The fill value is right for unwritten flags, but unwritten data must be marked invalid.
  if (role != Role::values) return;
  for (const Box& unwritten : array_->unwritten(box_of(task))) invalidate(task, unwritten);
}

void SpectrumArray::read(std::span<const Spectrum> spectra, Role role,
                         const Progress& progress) const {
  const std::vector<Located> order = in_file_order(spectra);
  const std::vector<Task> tasks = tasks_of(order);
  read_in_parallel(
      std::ssize(tasks), progress,
      [&](std::int64_t task, Scratch& scratch) { run(tasks[task], role, scratch); },
      [&](std::int64_t task) { array_->prefetch(box_of(tasks[task])); });
}

void SpectrumArray::read_values(std::span<const Spectrum> spectra, const Progress& progress) const {
  read(spectra, Role::values, progress);
}

void SpectrumArray::read_labels(std::span<const Spectrum> spectra, const Progress& progress) const {
  if (form().complex) throw Error("{} is complex; expected labels.", form().name);
  read(spectra, Role::labels, progress);
}

void SpectrumArray::read_weights(std::span<const Spectrum> spectra,
                                 const Progress& progress) const {
  read(spectra, Role::weights, progress);
}

void SpectrumArray::read_strengths(std::span<const Spectrum> spectra) const {
  read(spectra, Role::strengths, ignore_progress);
}

}  // namespace rfiscope
