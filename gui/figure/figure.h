#pragma once

#include <QFont>
#include <QRect>

#include "preview/previewer.h"

namespace rfiscope::gui {

/// A place in a picture, as shares of its sides.
struct Spot {
  double row = 0;
  double col = 0;

  Point in(Shape shape) const;
};

/// How a pane's device pixels, counted from its lower left, map to its raster's texels.
struct TexelMap {
  QRect pixels;
  bool swapped = false;
  QPointF origin;  ///< Column and row.
  QPointF per_pixel;
};

/// Where everything of a frame stands on a page. The window and `render` share it.
class Figure {
 public:
  struct Look {
    QSize size;
    QFont font;
    bool swapped = false;  ///< Frequency runs right and time up.
    Viewport viewport;

    bool operator==(const Look&) const = default;
  };

  /// The frame must outlive the figure.
  Figure(const Frame& frame, Look look);

  const Frame& frame() const { return frame_; }
  const Look& look() const { return look_; }
  int pane_count() const { return static_cast<int>(panes_.size()); }
  QRect pane(int index) const { return panes_[index]; }
  std::optional<int> pane_at(QPointF point) const;
  /// The height of a line of text, which sets the margins.
  int line() const { return line_; }
  /// Whether the rows run against the screen's axis, so that frequency rises along it.
  bool rows_reversed() const { return rows_reversed_; }

  Spot spot_at(int pane, QPointF point) const;
  QPointF point_of(int pane, Spot spot) const;
  /// Device pixels along the pictures' rows and columns.
  Shape pane_pixels(double pixel_ratio) const;
  TexelMap texel_map(int pane, double pixel_ratio) const;

 private:
  void lay_out_channels();
  void lay_out_augmentations();

  const Frame& frame_;
  Look look_;
  int line_;
  bool rows_reversed_ = false;
  std::vector<QRect> panes_;
};

}  // namespace rfiscope::gui
