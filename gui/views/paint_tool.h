// Collects the samples that a brush stroke covers, on panes that keep the input's geometry.

#pragma once

#include <QPainter>
#include <QRegion>

#include "gui/figure/figure.h"

namespace rfiscope::gui {

struct Brush {
  enum class Form : std::uint8_t { brush, rectangle, channels, times };

  Form form = Form::brush;
  /// In channels and times. A side of 0 is a small share of what is in view along that axis.
  Shape size;
  bool erases = false;
};

class PaintTool {
 public:
  struct Stroke {
    std::vector<Rectangle> rectangles;
    bool label;
    std::optional<int> pol;  ///< See Picture::pol.
  };

  /// Passing nothing switches painting off.
  void take(std::optional<Brush> brush);
  bool works_at(const Figure& figure, QPointF point) const;
  bool painting() const { return pane_.has_value(); }

  /// Requires `works_at`. `opposite` erases with a brush that labels, and the reverse.
  void begin(const Figure& figure, QPointF point, bool opposite);
  void extend(const Figure& figure, QPointF point);
  Stroke finish();
  void cancel() { pane_.reset(); }

  bool has_brush() const { return brush_.has_value(); }

  /// Draws the stroke so far, and the brush if the cursor is on this pane.
  void paint(QPainter& painter, const Figure& figure, int pane,
             std::optional<QPointF> cursor) const;

 private:
  QRect samples_under(const Figure& figure, QRectF area) const;
  Shape brush_shape(const Figure& figure, int pane) const;
  /// Returns the samples that the brush covers with its middle at a point.
  QRect dab_at(const Figure& figure, int pane, QPointF point) const;

  std::optional<Brush> brush_;
  std::optional<int> pane_;
  std::optional<int> pol_;
  bool label_ = true;
  QPointF start_;
  QPointF last_;
  QRegion samples_;  ///< x is the time, y the channel.
};

}  // namespace rfiscope::gui
