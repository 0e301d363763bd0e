// Divides a page among a frame's panes and plots, so that as much as possible goes to the data.

#pragma once

#include <QRect>

#include "preview/frame.h"

namespace rfiscope::gui {

/// Where a pane lies, and what is drawn around it. Neighbours with the same axis share its ticks.
struct PanePlace {
  QRect rect;  ///< Empty while another pane fills the view.
  bool left_axis = false;
  bool bottom_axis = false;
  bool bottom_title = false;
  bool title = true;
  bool colour_bar = true;
};

struct PageLayout {
  /// `line` is the height of a line of text, which sets the margins.
  PageLayout(const Frame& frame, QRect room, int line);

  std::vector<PanePlace> panes;
  int header = 0;       ///< The height of the title and colour bar above each pane.
  int left_margin = 0;  ///< The width of an axis's ticks and title.
  // The areas beside, above and below the panes. Each is empty while its plots are off.
  QRect side_band;
  QRect top_band;
  QRect strip;
  std::vector<QRect> plots;  ///< Those in the strip.
};

}  // namespace rfiscope::gui
