// A frame on a page, for both the window and `rfiscope render`: what lies at each point of it.

#pragma once

#include <QFont>
#include <QRect>

#include <map>

#include "gui/figure/page_layout.h"

namespace rfiscope::gui {

/// A position in a picture, as fractions (0 to 1) of its sides.
struct Spot {
  double row = 0;
  double col = 0;

  Point in(Shape shape) const;
};

/// How a pane's device pixels, counted from its lower left, map to its raster's texels.
struct TexelMap {
  QRect pixels;
  bool swapped = false;
  QPointF origin;  ///< x is the column, y the row.
  QPointF per_pixel;

  bool operator==(const TexelMap&) const = default;
};

/// A histogram's limit under the mouse, which may be ahead of the frame.
struct DraggedLimit {
  int plot = 0;
  bool upper = false;
  double value = 0;

  bool operator==(const DraggedLimit&) const = default;
};

class Figure {
 public:
  struct Look {
    QSize size;
    QFont font;
    Viewport viewport;
    std::map<std::string, Range> contrasts;  ///< Colour limits by quantity; 0 to 1 is the frame's.
    std::map<std::string, Range> histogram_axes;  ///< By title, where the user has zoomed or drags.
    std::optional<DraggedLimit> dragged_limit;
    std::optional<int> marked_channel;
    QString caption;

    bool operator==(const Look&) const = default;
  };

  /// The frame must outlive the figure.
  Figure(const Frame& frame, Look look);

  /// Prepares for saving: adds a caption that names the data, and drops the cursor's profiles.
  static std::pair<Frame, Look> for_print(Frame frame, Look look);

  const Frame& frame() const { return frame_; }
  const Look& look() const { return look_; }
  const Display& display() const { return frame_.subject.display; }

  const PageLayout& layout() const { return layout_; }
  int pane_count() const { return static_cast<int>(layout_.panes.size()); }
  /// Returns all the panes' indices, or that of the one that fills the view.
  std::vector<int> shown_panes() const;
  QRect pane(int index) const { return layout_.panes[index].rect; }
  const Picture& picture(int pane) const { return frame_.panes[pane].picture; }
  std::optional<int> pane_at(QPointF point) const;
  /// Whether the pane shows data along time and frequency, or what stages made of those axes.
  bool is_waterfall(int pane) const;
  Viewport viewport(int pane) const { return picture(pane).zooms ? look_.viewport : Viewport(); }
  Range limits(int pane) const;
  /// The button in the pane's header that fills the view with it. Empty if there is none.
  QRect fill_button(int pane) const;

  /// Counts the plots in the strip: histograms, or the occupancies by channel and by antenna.
  int plot_count() const { return static_cast<int>(layout_.plots.size()); }
  QRect plot(int index) const { return layout_.plots[index]; }

  /// The height of a line of text, which sets the margins.
  int line() const { return line_; }
  /// Whether the rows run against the screen's axis, so that frequency rises along it.
  bool rows_reversed() const { return rows_reversed_; }
  /// The same for a pane, whose rows may not be channels.
  bool rows_reversed(int pane) const { return rows_reversed_ && !picture(pane).axes[0].names; }

  Spot spot_at(int pane, QPointF point) const;
  QPointF point_of(int pane, Spot spot) const;
  /// Returns the pixels of a pane that show a part of its picture.
  QRect rect_of(int pane, const Viewport& part) const;
  TexelMap texel_map(int pane, double pixel_ratio) const;
  /// The same for `content` that stands for a part of the pane's picture.
  TexelMap texel_map(int pane, double pixel_ratio, const Pane& content, const Viewport& part) const;
  /// Sets the request's raster sizes to those of the panes. No side of a raster will exceed
  /// `longest_side` texels.
  void set_raster_sizes(FrameRequest& request, double pixel_ratio,
                        int longest_side = INT_MAX) const;

 private:
  const Frame& frame_;
  Look look_;
  int line_;
  PageLayout layout_;
  bool rows_reversed_ = false;
};

}  // namespace rfiscope::gui
