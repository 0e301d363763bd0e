#pragma once

#include <QPainter>
#include <QPalette>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// A part of a figure that QPainter draws, and that the window keeps as an image.
struct Layer {
  enum Name : std::uint8_t { decorations, strip, side_profile, top_profile };

  QRect rect;
  void (*paint)(QPainter&, const Figure&, const QPalette&);
};

/// By their names, and so from the bottom up.
std::array<Layer, 4> layers_of(const Figure& figure);

}  // namespace rfiscope::gui
