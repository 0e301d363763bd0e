#pragma once

#include <optional>
#include <string>

#include "primitives/backend.h"

namespace rfiscope {

/// One real plane to be shown, at full resolution in a back end's memory.
struct Picture {
  enum class Tone : std::uint8_t {
    level,   ///< Amplitudes and their like.
    change,  ///< Gradients, which are mostly near zero.
    phase,
    mask,  ///< Only the labels matter.
  };

  std::string quantity;  ///< Pictures of one quantity share their display limits.
  std::string title;
  std::string heading;  ///< Of a column of panes, on the first of them.
  Tone tone = Tone::level;
  bool logarithmic = false;  ///< Whether it is shown as log10 of the values.
  bool shows_labels = false;
  bool in_place = true;  ///< Whether rows and columns are still the channels and times.
  std::optional<Range> full_range;
  Shape shape;
  Buffer<float> values;
  Buffer<Mark> marks;
  Buffer<Mark> labels;  ///< The marks to take labels from.

  /// Whether several samples show as their greatest, so that RFI one sample wide survives.
  bool by_maximum() const { return tone != Tone::phase; }
  bool operator==(const Picture&) const = default;
};

/// The part of a picture in view, as shares of its sides, so that pictures of any size can share
/// it.
struct Viewport {
  Range rows{0, 1};
  Range cols{0, 1};

  bool operator==(const Viewport&) const = default;
};

/// A picture shrunk to about the screen's resolution.
struct Raster {
  BlockGrid grid;
  Buffer<Texel> texels;
};

/// Blocks of a power of two that give from one to two texels a pixel, over the view and a margin.
/// `pixels` counts along the picture's rows and columns.
BlockGrid grid_for(Shape picture, const Viewport& viewport, Shape pixels);

Raster shrink(Backend& backend, const Picture& picture, const BlockGrid& grid);

/// Display limits that leave out the extreme half percent at each end. None without valid data.
std::optional<Range> suggest_limits(Backend& backend, const Picture& picture);

/// The value at a sample, from any thread. None if it is invalid.
std::optional<float> value_at(const Backend& backend, const Picture& picture, Point p);

}  // namespace rfiscope
