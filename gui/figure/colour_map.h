#pragma once

#include <QColor>
#include <QImage>

#include "preview/picture.h"

namespace rfiscope::gui {

/// 256 colours in one row, from the lower limit to the upper. Phases and differences keep theirs,
/// whatever is chosen.
const QImage& colour_map(Picture::Tone tone, Display::Colours chosen = Display::Colours::automatic);

/// For each Tint. They differ in lightness too, for eyes that confuse red and green.
inline constexpr std::array kTintColours{QColor(0, 0, 0, 0), QColor(255, 45, 85, 150),
                                         QColor(255, 255, 255, 170), QColor(255, 45, 85, 200),
                                         QColor(255, 170, 0, 200)};
inline constexpr QColor kInvalidColour{112, 116, 122};

/// At the display's opacity, unless the picture has nothing else to show.
QColor tint_colour(int tint, const Picture& picture, const Display& display);

}  // namespace rfiscope::gui
