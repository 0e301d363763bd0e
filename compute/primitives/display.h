#pragma once

#include "primitives/source.h"

namespace rfiscope {

/// The part of a canvas that one image covers.
struct Placement {
  Window window;  ///< Its `image` counts the pasted batch.
  Shape visible;  ///< From the window's corner. Placements of one job never overlap.
};

/// Lays images on a canvas, turned back from their views. What overhangs the canvas is padding.
struct PasteJob {
  Planes source;
  const Placement* placements = nullptr;
  int count = 0;
  Shape reach;  ///< Bounds the placements' visible shapes.
  Planes canvas;

  /// `p` counts from the placement's corner, along the canvas's axes.
  RFISCOPE_SHARED void sample(const Placement& placement, Point p) const {
    const Window& window = placement.window;
    const Point on_canvas{window.corner.row + p.row, window.corner.col + p.col};
    if (!placement.visible.contains(p) || !canvas.layout.shape.contains(on_canvas)) return;
    const Shape unturned = viewed(source.layout.shape, window.view);
    const std::int64_t from =
        source.layout.shape.offset(unview(p, unturned, inverse_view(window.view)));
    const std::int64_t to = canvas.layout.shape.offset(on_canvas);
    canvas.marks[to] = source.marks_of(window.image)[from];
    for (int plane = 0; plane < source.layout.planes; ++plane) {
      canvas.plane(0, plane)[to] = source.plane(window.image, plane)[from];
    }
  }
};

/// What the screen is told of a block of samples.
struct alignas(8) Texel {
  float value = 0;
  float mark = 0;  ///< kInvalid if all the samples are, otherwise kLabelled if any is.
};

/// A grid of blocks over part of an image.
struct BlockGrid {
  Point corner;
  Shape block{1, 1};
  Shape blocks;

  bool operator==(const BlockGrid&) const = default;
};

/// Makes texels of a rectangle of one real plane.
struct TexelJob {
  const float* values = nullptr;
  const Mark* marks = nullptr;
  const Mark* labels = nullptr;  ///< The marks to take labels from.
  Shape shape;
  Point corner;
  Shape part;
  bool logarithmic = false;
  Texel* texels = nullptr;

  RFISCOPE_SHARED void sample(Point p) const {
    const std::int64_t at = shape.offset({corner.row + p.row, corner.col + p.col});
    const unsigned mark = (marks[at] & kInvalid) != 0 ? kInvalid : labels[at] & kLabelled;
    texels[part.offset(p)] = {logarithmic ? lanes::log10(values[at] + kEpsilon) : values[at],
                              static_cast<float>(mark)};
  }
};

}  // namespace rfiscope
