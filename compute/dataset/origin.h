// The provenance of each exported image, and the arrays in which a dataset stores it.

#pragma once

#include <algorithm>
#include <array>

#include "core/geometry.h"
#include "dataset/element.h"

namespace rfiscope {

/// Maps an image, before its view is applied, to its waterfall's (channel, time) indices.
struct ImagePlacement {
  /// The middle of what the first sample stands for. NaN after a deformation or an FFT.
  std::array<double, 2> first{};
  std::array<double, 2> step{};
  std::array<std::int32_t, 2> begin{};  ///< Bounds of the waterfall; beyond lies padding.
  std::array<std::int32_t, 2> end{};
  /// Bounds of the part that the image stands for. Datasets of 0.1.0 do not have them.
  std::array<std::int32_t, 2> own_begin{INT32_MIN, INT32_MIN};
  std::array<std::int32_t, 2> own_end{INT32_MAX, INT32_MAX};
};

/// The source of an exported image. `channel` and `time` index the file that holds its corner.
struct Origin {
  std::int32_t file = 0;
  std::int32_t ant1 = -1;
  std::int32_t ant2 = -1;
  std::int32_t index = 0;
  std::int32_t spw = 0;
  std::int32_t channel = 0;
  std::int32_t time = 0;
  std::int32_t view = 0;
  std::int32_t copy = 0;
  std::int32_t timeline = -1;  ///< An index into `DatasetHeader::timelines`.
  std::array<char, kTextBytes> pol{};
  /// Sample i of an axis has the coordinate `first + i * step`, before the view is applied.
  std::array<double, 3> first{};
  std::array<double, 3> step{};
  ImagePlacement placing;
  std::int64_t sort_key = 0;  ///< A random number, by which images are picked and shuffled.

  std::string pol_name() const { return {pol.begin(), std::ranges::find(pol, '\0')}; }
};

/// A member of Origin, as an array of a dataset.
struct OriginColumn {
  std::string path;
  Element element;
  std::size_t offset;
  int width = 0;  ///< Values per image; 0 for a 1-D array.

  int bytes() const { return bytes_of(element) * std::max(width, 1); }
  Extents shape(std::int64_t images) const {
    return width == 0 ? Extents{images} : Extents{images, width};
  }
};

/// Returns the columns for images of `rank` axes. Only a shard stores `sort_key`, as "origin/lot".
inline std::vector<OriginColumn> origin_columns(int rank, bool shard) {
  using enum Element;
  constexpr std::size_t kPlacing = offsetof(Origin, placing);
  std::vector<OriginColumn> columns{
      {"origin/file", int32, offsetof(Origin, file)},
      {"origin/ant1", int32, offsetof(Origin, ant1)},
      {"origin/ant2", int32, offsetof(Origin, ant2)},
      {"origin/index", int32, offsetof(Origin, index)},
      {"origin/pol", text, offsetof(Origin, pol)},
      {"origin/spw", int32, offsetof(Origin, spw)},
      {"origin/channel", int32, offsetof(Origin, channel)},
      {"origin/time", int32, offsetof(Origin, time)},
      {"origin/view", int32, offsetof(Origin, view)},
      {"origin/copy", int32, offsetof(Origin, copy)},
      {"axes/first", float64, offsetof(Origin, first), rank},
      {"axes/step", float64, offsetof(Origin, step), rank},
      {"place/timeline", int32, offsetof(Origin, timeline)},
      {"place/first", float64, kPlacing + offsetof(ImagePlacement, first), 2},
      {"place/step", float64, kPlacing + offsetof(ImagePlacement, step), 2},
      {"place/begin", int32, kPlacing + offsetof(ImagePlacement, begin), 2},
      {"place/end", int32, kPlacing + offsetof(ImagePlacement, end), 2},
      {"place/own_begin", int32, kPlacing + offsetof(ImagePlacement, own_begin), 2},
      {"place/own_end", int32, kPlacing + offsetof(ImagePlacement, own_end), 2}};
  if (shard) columns.push_back({"origin/lot", int64, offsetof(Origin, sort_key)});
  return columns;
}

}  // namespace rfiscope
