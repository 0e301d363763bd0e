#pragma once

#include <optional>
#include <string>

#include "core/ruler.h"
#include "primitives/backend.h"

namespace rfiscope {

/// What the rows or the columns of a picture stand for.
struct PictureAxis {
  AxisMeaning meaning;
  Ruler ruler;
  bool by_patch = false;  ///< Whether each patch has a ruler of its own, and so the picture none.

  bool operator==(const PictureAxis&) const = default;
};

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
  bool in_place = true;      ///< Whether each sample is where it is in the input.
  std::array<PictureAxis, 2> axes{{{{kStoredLabels[kRowAxis]}}, {{kStoredLabels[kColAxis]}}}};
  std::optional<Range> full_range;
  Shape shape;
  Buffer<float> values;
  Buffer<Mark> marks;
  Buffer<Tint> tints;  ///< Null unless it shows labels.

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

/// The value at a sample, from any thread. None if it is invalid.
std::optional<float> value_at(const Backend& backend, const Picture& picture, Point p);

}  // namespace rfiscope
