#pragma once

#include "core/notes.h"
#include "primitives/grid.h"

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

/// How a label is drawn. A block of samples shows the last of its tints.
enum class Tint : std::uint8_t { none, label, hit, miss, false_flag };

/// From labels, or from how the flaggers fared if there are notes. Painted samples are not judged.
struct TintJob {
  Grid grid;
  const Mark* marks = nullptr;
  const Note* notes = nullptr;
  Tint* tints = nullptr;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    const std::int64_t at = grid.shape.offset(p);
    Tint tint = marks[at] == kLabelled ? Tint::label : Tint::none;
    if (notes != nullptr && (notes[at] & kPainted) == 0 && marks[at] < kInvalid) {
      const bool found = (notes[at] & kFound) != 0;
      if (found) tint = Tint::false_flag;
      if ((notes[at] & kTrue) != 0) tint = found ? Tint::hit : Tint::miss;
    }
    tints[at] = tint;
  }
};

struct ShrinkTintsJob {
  static constexpr int kCost = 16;

  Grid grid;  ///< Of the blocks.
  Shape shape;
  Shape block;
  const Tint* source = nullptr;
  Tint* target = nullptr;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    const Span rows = Span{p.row * block.rows, block.rows}.within({0, shape.rows});
    const Span cols = Span{p.col * block.cols, block.cols}.within({0, shape.cols});
    Tint last = Tint::none;
    for (int row = rows.first; row < rows.end(); ++row) {
      const Tint* tints = source + shape.offset({row, cols.first});
      for (int i = 0; i < cols.count; ++i) last = tints[i] > last ? tints[i] : last;
    }
    target[grid.shape.offset(p)] = last;
  }
};

/// What the screen is told of a block of samples.
struct alignas(8) Texel {
  float value = 0;
  float tint = 0;  ///< A Tint, or -1 if all the samples are invalid.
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
  const Tint* tints = nullptr;  ///< Null for none.
  Shape shape;
  Point corner;
  Shape part;
  bool logarithmic = false;
  Texel* texels = nullptr;

  RFISCOPE_SHARED void sample(Point p) const {
    const std::int64_t at = shape.offset({corner.row + p.row, corner.col + p.col});
    const int tint = tints != nullptr ? static_cast<int>(tints[at]) : 0;
    texels[part.offset(p)] = {logarithmic ? lanes::log10(values[at] + kEpsilon) : values[at],
                              static_cast<float>(marks[at] >= kInvalid ? -1 : tint)};
  }
};

}  // namespace rfiscope
