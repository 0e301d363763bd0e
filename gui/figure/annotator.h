// Draws the outlines, ticks and text that all parts of a figure share.

#pragma once

#include <QPainter>
#include <QPalette>

#include "gui/figure/figure.h"
#include "gui/figure/ticks.h"

namespace rfiscope::gui {

class Annotator {
 public:
  static constexpr int kTickLength = 3;
  static constexpr double kSmall = 0.9;

  /// The font is the figure's, times `scale`.
  Annotator(QPainter& painter, const Figure& figure, const QPalette& palette, double scale = 1);

  QPainter& painter() const { return painter_; }
  QColor colour(QPalette::ColorRole role) const { return palette_.color(role); }
  int line() const { return painter_.fontMetrics().height(); }
  int width_of(const QString& words) const {
    return painter_.fontMetrics().horizontalAdvance(words);
  }

  /// Draws a line just outside the rectangle.
  void outline(QRect rect) const;
  /// `side` says which side of the text touches `anchor`. The default colour is grey.
  void text(QPointF anchor, Qt::Alignment side, const QString& words, QColor colour = {}) const;
  /// Draws a title above the rectangle, elided to `room` pixels.
  void title(QRect rect, const QString& words, int room, QColor colour = {}) const;
  void side_title(QRect rect, int x, const QString& words) const;
  /// Draws one row below the rectangle: the title, from `lead` pixels before it, then the ticks.
  void bottom_scale(QRect rect, Scale scale, int lead = 0) const;
  /// Draws on the left, and returns the widest label's width.
  int side_ticks(QRect rect, std::vector<Tick> ticks) const;

 private:
  QPainter& painter_;
  const QPalette& palette_;
};

}  // namespace rfiscope::gui
