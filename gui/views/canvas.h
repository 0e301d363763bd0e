// The widget on which the view is drawn, with OpenGL or without.

#pragma once

#include <QPainter>
#include <QWidget>

#include "gui/figure/figure.h"
#include "gui/views/graphics.h"

namespace rfiscope::gui {

/// Draws the pixels of a figure's panes, and returns the path that they took.
using PaneDrawer = std::function<DisplayPath(QPainter&, const Figure&)>;
/// Draws the whole view, and calls the drawer when it comes to the panes.
using Scene = std::function<void(QPainter&, const PaneDrawer&)>;

/// The canvas lets mouse events through to its parent.
QWidget* make_canvas(DisplayPath best_path, Scene scene, QWidget* parent);

}  // namespace rfiscope::gui
