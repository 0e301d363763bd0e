#include "gui/views/paint_tool.h"

#include "gui/figure/colour_map.h"

namespace rfiscope::gui {
namespace {

bool can_be_painted(const Frame& frame, int pane) {
  return can_paint_on(frame.subject.page) && frame.panes[pane].picture.in_place;
}

}  // namespace

void PaintTool::take(std::optional<Brush> brush) {
  brush_ = brush;
  cancel();
}

bool PaintTool::works_at(const Figure& figure, QPointF point) const {
  const std::optional<int> pane = figure.pane_at(point);
  return brush_ && pane && can_be_painted(figure.frame(), *pane);
}

/// Each axis is taken by itself, since a waterfall may have a thousand channels and a dozen times.
/// The brush is never less than a pixel, within which one could not aim.
Shape PaintTool::brush_shape(const Figure& figure, int pane) const {
  constexpr double kUsualShare = 1.0 / 128;
  const Shape shape = figure.picture(pane).shape;
  const Viewport view = figure.viewport(pane);
  const QSize pixels =
      figure.display().swapped ? figure.pane(pane).size().transposed() : figure.pane(pane).size();
  const auto side = [](int chosen, double in_view, int its_pixels) {
    return std::max(chosen > 0 ? chosen : qRound(kUsualShare * in_view),
                    static_cast<int>(std::ceil(in_view / its_pixels)));
  };
  return {side(brush_->size.rows, view.rows.width() * shape.rows, pixels.height()),
          side(brush_->size.cols, view.cols.width() * shape.cols, pixels.width())};
}

QRect PaintTool::dab_at(const Figure& figure, int pane, QPointF point) const {
  const Shape brush = brush_shape(figure, pane);
  const Point middle = figure.spot_at(pane, point).in(figure.picture(pane).shape);
  return {middle.col - brush.cols / 2, middle.row - brush.rows / 2, brush.cols, brush.rows};
}

/// Only what is in view can be painted.
QRect PaintTool::samples_under(const Figure& figure, QRectF area) const {
  const Shape shape = figure.frame().panes[*pane_].picture.shape;
  const QRectF pane = figure.pane(*pane_);
  const auto sample_at = [&](QPointF point) {
    const QPointF inside(std::clamp(point.x(), pane.left(), pane.right()),
                         std::clamp(point.y(), pane.top(), pane.bottom()));
    const Point p = figure.spot_at(*pane_, inside).in(shape);
    return QPoint(p.col, p.row);
  };
  QRect samples = QRect::span(sample_at(area.topLeft()), sample_at(area.bottomRight()));
  if (brush_->form == Brush::Form::channels)
    samples = {0, samples.top(), shape.cols, samples.height()};
  if (brush_->form == Brush::Form::times)
    samples = {samples.left(), 0, samples.width(), shape.rows};
  return samples;
}

void PaintTool::begin(const Figure& figure, QPointF point, bool opposite) {
  pane_ = figure.pane_at(point);
  pol_ = figure.picture(*pane_).pol;
  label_ = brush_->erases == opposite;
  start_ = last_ = point;
  samples_ = {};
  extend(figure, point);
}

void PaintTool::extend(const Figure& figure, QPointF point) {
  if (brush_->form != Brush::Form::brush) {
    samples_ = samples_under(figure, {start_, point});
    return;
  }
  const QLineF path(std::exchange(last_, point), point);
  const QRectF pane = figure.pane(*pane_);
  const QRect in_view = samples_under(figure, pane);
  const int steps = 1 + static_cast<int>(2 * path.length());
  QRect last_dab;
  for (int step = 1; step <= steps; ++step) {
    const QPointF at = path.pointAt(1.0 * step / steps);
    const QRect dab = dab_at(figure, *pane_, at) & in_view;
    if (pane.contains(at) && std::exchange(last_dab, dab) != dab) samples_ += dab;
  }
}

auto PaintTool::finish() -> Stroke {
  Stroke stroke{.label = label_, .pol = pol_};
  for (const QRect& rect : samples_) {
    stroke.rectangles.push_back({{rect.top(), rect.height()}});
    if (brush_->form != Brush::Form::channels)
      stroke.rectangles.back().times = {rect.left(), rect.width()};
  }
  cancel();
  return stroke;
}

void PaintTool::paint(QPainter& painter, const Figure& figure, int pane,
                      std::optional<QPointF> cursor) const {
  const Picture& picture = figure.frame().panes[pane].picture;
  if (!brush_ || !can_be_painted(figure.frame(), pane)) return;
  const auto on_screen = [&](const QRect& samples) {
    const auto corner = [&](double col, double row) {
      return figure.point_of(pane, {row / picture.shape.rows, col / picture.shape.cols});
    };
    return QRectF(corner(samples.left(), samples.top()),
                  corner(samples.right() + 1, samples.bottom() + 1))
        .normalized();
  };
  const QColor colour = label_ ? kTintColours[static_cast<int>(Tint::label)] : QColor(0, 0, 0, 120);
  for (const QRect& rect : painting() && picture.pol == pol_ ? samples_ : QRegion())
    painter.fillRect(on_screen(rect), colour);
  if (brush_->form != Brush::Form::brush || !cursor || figure.pane_at(*cursor) != pane) return;
  painter.setPen(QPen(Qt::white, 0));
  painter.drawRect(on_screen(dab_at(figure, pane, *cursor)));
}

}  // namespace rfiscope::gui
