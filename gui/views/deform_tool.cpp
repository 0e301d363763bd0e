#include "gui/views/deform_tool.h"

namespace rfiscope::gui {
namespace {

constexpr double kKnobRadius = 6;
constexpr double kReach = 12;

}  // namespace

QLineF arm_in(const DeformHandles& handles, const Figure& figure, int pane) {
  const QRect rect = figure.pane(pane);
  QLineF arm(figure.point_of(pane, handles.centre()), figure.point_of(pane, handles.pointer()));
  arm.setLength(std::max(2.5 * kReach, 0.3 * std::min(rect.width(), rect.height())));
  return arm;
}

void DeformTool::paint(QPainter& target, const Figure& figure, int pane) const {
  if (!handles_ || pane < figure.frame().input_panes) return;
  const QLineF arm = arm_in(*handles_, figure, pane);
  // Drawn into an image first, since Qt's OpenGL painter cannot antialias without multisampling.
  const QRect box =
      QRectF(arm.p1(), arm.p2()).normalized().adjusted(-kReach, -kReach, kReach, kReach).toRect();
  const double ratio = target.device()->devicePixelRatioF();
  QImage image(box.size() * ratio, QImage::Format_ARGB32_Premultiplied);
  image.setDevicePixelRatio(ratio);
  image.fill(Qt::transparent);
  QPainter painter(&image);
  painter.translate(-box.topLeft());
  painter.setRenderHint(QPainter::Antialiasing);
  // White on a dark edge shows on every colour map.
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 4), QPen(Qt::white, 1.5)}) {
    painter.setPen(pen);
    painter.setBrush(Qt::NoBrush);
    painter.drawLine(arm);
    painter.drawEllipse(arm.p1(), kKnobRadius, kKnobRadius);
    painter.setBrush(Qt::white);
    painter.drawEllipse(arm.p2(), kKnobRadius, kKnobRadius);
  }
  painter.end();
  target.drawImage(box.topLeft(), image);
}

auto DeformTool::grip_at(const Figure& figure, QPointF point) const -> std::optional<Grip> {
  const int pane = figure.pane_at(point).value_or(0);
  if (!handles_ || pane < figure.frame().input_panes) return std::nullopt;
  const QLineF arm = arm_in(*handles_, figure, pane);
  Part part = Part::picture;
  if (QLineF(point, arm.p2()).length() < kReach) part = Part::knob;
  if (QLineF(point, arm.p1()).length() < kReach && !handles_->centre_is_fixed())
    part = Part::centre;
  return Grip{*handles_, part, pane, figure.spot_at(pane, point)};
}

std::optional<Qt::CursorShape> DeformTool::cursor_at(const Figure& figure, QPointF point) const {
  const std::optional<Grip> grip = grip_ ? grip_ : grip_at(figure, point);
  if (!grip) return std::nullopt;
  return grip->part == Part::picture ? Qt::SizeAllCursor : Qt::PointingHandCursor;
}

void DeformTool::grab(const Figure& figure, QPointF point) {
  grip_ = grip_at(figure, point);
}

std::optional<Pipeline> DeformTool::drag(const Figure& figure, QPointF point, bool snaps) const {
  if (!grip_ || grip_->pane >= figure.pane_count()) return std::nullopt;
  const Spot now = figure.spot_at(grip_->pane, point);
  if (grip_->part == Part::knob) return grip_->handles.turned(now, snaps ? 15 : 0.1);
  return grip_->part == Part::centre ? grip_->handles.recentred(grip_->start, now)
                                     : grip_->handles.translated(grip_->start, now);
}

}  // namespace rfiscope::gui
