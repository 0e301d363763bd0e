#pragma once

#include <QPainter>
#include <QPalette>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

/// In the side band, level with the frame's probed pane: its spectrum, unless the axes are swapped.
void paint_side_profile(QPainter& painter, const Figure& figure, const QPalette& palette);
/// In the top band, over that pane: the other profile, and the key to both.
void paint_top_profile(QPainter& painter, const Figure& figure, const QPalette& palette);

QRect side_profile_rect(const Figure& figure);
QRect top_profile_rect(const Figure& figure);

}  // namespace rfiscope::gui
