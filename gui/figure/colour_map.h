#pragma once

#include <QColor>
#include <QImage>

#include "preview/picture.h"

namespace rfiscope::gui {

/// 256 colours in one row, from the lower limit to the upper.
const QImage& colour_map(Picture::Tone tone);

// No colour map has either of these.
inline constexpr QColor kLabelColour{255, 45, 85, 150};
inline constexpr QColor kInvalidColour{112, 116, 122};

}  // namespace rfiscope::gui
