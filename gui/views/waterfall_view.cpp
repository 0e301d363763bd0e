#include "gui/views/waterfall_view.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QMouseEvent>
#include <QPainter>

#include "gui/figure/decorations.h"
#include "gui/figure/overlays.h"
#include "gui/views/readout.h"

namespace rfiscope::gui {
namespace {

constexpr double kZoomPerNotch = 1.3;
constexpr int kNotch = 120;
constexpr double kFewestSamples = 4;
constexpr double kLinesPerStretch = 16;

Range moved(Range view, double by) {
  const double low = std::clamp(view.low + by, 0.0, std::max(0.0, 1 - view.width()));
  return {low, low + view.width()};
}

Range zoomed(Range view, double about, double factor, int samples) {
  const double width =
      std::clamp(view.width() / factor, std::min(1.0, kFewestSamples / samples), 1.0);
  return moved({0, width}, about - view.share_of(about) * width);
}

/// Follows DS9: dragging right raises the colour limits, and dragging up narrows them.
Range stretched(Range contrast, QPointF by) {
  const double width = std::clamp(contrast.width() * std::pow(8, by.y()), 1e-3, 1e3);
  const double middle = contrast.at(0.5 + by.x());
  return {middle - width / 2, middle + width / 2};
}

}  // namespace

WaterfallView::WaterfallView() {
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(480, 320);
}

WaterfallView::~WaterfallView() {
  if (context() != nullptr) context()->disconnect(this);
  release_renderer();
}

void WaterfallView::prepare_surface_format() {
  QSurfaceFormat format;
  format.setVersion(3, 3);
  format.setProfile(QSurfaceFormat::CoreProfile);
  QSurfaceFormat::setDefaultFormat(format);
}

void WaterfallView::release_renderer() {
  makeCurrent();
  renderer_.reset();
  doneCurrent();
}

Figure WaterfallView::figure() const {
  return {frame_,
          {size(), font(), viewport(frame_.subject.page), contrasts_, limits_.held_axes(),
           marked_channel_}};
}

void WaterfallView::show_frame(const Frame& frame) {
  if (!decorated_alike(frame_, frame)) {
    layers_.forget_all();
    if (frame.panes.size() != frame_.panes.size()) grip_.reset();
    if (frame.panes.size() != frame_.panes.size() ||
        frame.subject.waterfall != frame_.subject.waterfall)
      paint_.cancel();
  }
  if (frame.subject != frame_.subject) layers_.forget(Layer::strip);
  frame_ = frame;
  frame_is_new_ = true;
  show_profiles(frame.profiles);
  point_at(cursor_);
  emit view_changed();
}

void WaterfallView::show_profiles(std::shared_ptr<const Profiles> profiles) {
  frame_.profiles = std::move(profiles);
  layers_.forget(Layer::side_profile);
  layers_.forget(Layer::top_profile);
  update();
}

void WaterfallView::show_handles(std::optional<DeformHandles> handles) {
  deform_.show(std::move(handles));
  update();
}

void WaterfallView::set_brush(std::optional<Brush> brush) {
  paint_.take(brush);
  update();
}

void WaterfallView::set_viewport(const Viewport& viewport) {
  set_viewport(frame_.subject.page, viewport);
}

void WaterfallView::set_viewport(Page page, const Viewport& viewport) {
  viewports_.at(zoom_group(page)) = viewport;
  point_at(cursor_);
  emit view_changed();
}

void WaterfallView::reset_contrast() {
  contrasts_.clear();
  update();
}

void WaterfallView::reset_zoom() {
  viewports_ = {};
  marked_channel_.reset();
  set_viewport({});
}

void WaterfallView::zoom(double factor) {
  const Viewport view = viewport(frame_.subject.page);
  zoom_about({view.rows.at(0.5), view.cols.at(0.5)}, factor, factor);
}

void WaterfallView::zoom_about(Spot spot, double row_factor, double col_factor) {
  if (frame_.panes.empty()) return;
  const Viewport view = viewport(frame_.subject.page);
  Shape shape;
  for (const Pane& pane : frame_.panes)
    shape = {std::max(shape.rows, pane.picture.shape.rows),
             std::max(shape.cols, pane.picture.shape.cols)};

  set_viewport({zoomed(view.rows, spot.row, row_factor, shape.rows),
                zoomed(view.cols, spot.col, col_factor, shape.cols)});
}

void WaterfallView::point_at(std::optional<QPointF> point) {
  cursor_ = point;
  const Figure shown = figure();
  try {
    emit pointed(point ? readout(shown, *point) : "");
  } catch (const GpuError& problem) {
    emit gpu_failed(problem.cause.c_str());
  }
  if (frame_.profiles) {
    const std::optional<int> pane = point ? shown.pane_at(*point) : std::nullopt;
    emit probed(pane ? Probe{*pane, shown.spot_at(*pane, *point).in(shown.picture(*pane).shape)}
                     : Probe{frame_.profiles->pane});
  }
  update();
}

void WaterfallView::initializeGL() {
  connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &WaterfallView::release_renderer);
  try {
    renderer_ = std::make_unique<PaneRenderer>();
  } catch (const Error& problem) {
    emit failed(problem.what());
  }
}

void WaterfallView::resizeGL(int /*width*/, int /*height*/) {
  emit view_changed();
}

void WaterfallView::paintGL() {
  if (!renderer_) return;
  QElapsedTimer timer;
  timer.start();
  const Figure shown = figure();
  QPainter painter(this);
  layers_.paint(painter, shown, palette());

  painter.beginNativePainting();
  try {
    renderer_->draw(shown, devicePixelRatioF());
  } catch (const GpuError& problem) {
    emit gpu_failed(problem.cause.c_str());
  }
  painter.endNativePainting();
  paint_overlays(painter, shown, palette());
  paint_cursor_and_tools(painter, shown);
  painter.end();

  if (!std::exchange(frame_is_new_, false)) return;
  context()->functions()->glFinish();
  emit drawn(renderer_->path(),
             frame_.compute_ms + static_cast<double>(timer.nsecsElapsed()) / 1e6);
}

void WaterfallView::paint_cursor_and_tools(QPainter& painter, const Figure& figure) const {
  const int pointed = cursor_ ? figure.pane_at(*cursor_).value_or(-1) : -1;
  for (int pane = 0; pane < figure.pane_count() && figure.has_axes(pane); ++pane) {
    const QRectF rect = figure.pane(pane);
    painter.setClipRect(figure.pane(pane));
    if (pointed >= 0 && figure.has_axes(pointed)) {
      const QPointF point = figure.point_of(pane, figure.spot_at(pointed, *cursor_));
      painter.setPen(QPen(QColor(255, 255, 255, 110), 0));
      painter.drawLine(QPointF(rect.left(), point.y()), QPointF(rect.right(), point.y()));
      painter.drawLine(QPointF(point.x(), rect.top()), QPointF(point.x(), rect.bottom()));
    }
    deform_.paint(painter, figure, pane);
    paint_.paint(painter, figure, pane, cursor_);
  }
}

void WaterfallView::wheelEvent(QWheelEvent* event) {
  const Figure shown = figure();
  const std::optional<int> pane = shown.pane_at(event->position());
  if (frame_.thumbnails && pane != 0) {
    // A touchpad turns by fractions of a notch.
    wheel_turned_ += event->angleDelta().y();
    if (std::abs(wheel_turned_) >= kNotch)
      emit scrolled(std::exchange(wheel_turned_, 0) < 0 ? 1 : -1);
    return;
  }
  if (!pane) return;
  const double factor = std::pow(kZoomPerNotch, 1.0 * event->angleDelta().y() / kNotch);
  zoom_about(shown.spot_at(*pane, event->position()),
             event->modifiers().testFlag(Qt::ShiftModifier) ? 1 : factor,
             event->modifiers().testFlag(Qt::ControlModifier) ? 1 : factor);
}

void WaterfallView::mousePressEvent(QMouseEvent* event) {
  if (paint_.painting()) return;
  const Figure shown = figure();
  const QPointF point = event->position();
  const Qt::MouseButton button = event->button();
  if (button != Qt::MiddleButton && paint_.works_at(shown, centre_of(*event))) {
    paint_.begin(shown, centre_of(*event), button == Qt::RightButton);
    update();
    return;
  }
  grip_ = {shown.pane_at(point), point};
  if (button == Qt::LeftButton && !stale_) {
    deform_.grab(shown, point);
    limits_.grab(shown, point);
  }
  if (!grip_->pane) return;
  grip_->spot = shown.spot_at(*grip_->pane, point);
  if (button == Qt::RightButton)
    grip_->contrast =
        contrasts_.try_emplace(shown.picture(*grip_->pane).quantity, Range{0, 1}).first->second;
}

void WaterfallView::drag_to(const QMouseEvent& event) {
  const Figure shown = figure();
  const QPointF point = event.position();
  std::optional<Pipeline> pipeline = limits_.drag(point);
  if (!pipeline)
    pipeline = deform_.drag(shown, point, event.modifiers().testFlag(Qt::ShiftModifier));
  if (pipeline) emit edited(*pipeline);
  if (pipeline || !grip_->pane) return;

  const int pane = *grip_->pane;
  if (grip_->contrast) {
    contrasts_[shown.picture(pane).quantity] =
        stretched(*grip_->contrast, (point - grip_->start) / (kLinesPerStretch * shown.line()));
    update();
  } else if (shown.picture(pane).zooms) {
    setCursor(Qt::ClosedHandCursor);
    const Spot now = shown.spot_at(pane, point);
    const Viewport view = viewport(frame_.subject.page);
    set_viewport(
        {moved(view.rows, grip_->spot.row - now.row), moved(view.cols, grip_->spot.col - now.col)});
  }
}

void WaterfallView::mouseMoveEvent(QMouseEvent* event) {
  const Figure shown = figure();
  const QPointF point = event->position();
  cursor_ = centre_of(*event);
  if (paint_.painting()) paint_.extend(shown, *cursor_);
  if (grip_ && (point - grip_->start).manhattanLength() > 3) grip_->dragged = true;
  if (grip_ && grip_->dragged) {
    drag_to(*event);
    return;
  }
  Qt::CursorShape shape = paint_.works_at(shown, *cursor_) ? Qt::CrossCursor : Qt::ArrowCursor;
  if (!stale_ && LimitTool::works_at(shown, point)) shape = Qt::SplitHCursor;
  setCursor(deform_.cursor_at(shown, point).value_or(shape));
  point_at(cursor_);
}

void WaterfallView::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  deform_.release();
  limits_.release();
  update();
  if (paint_.painting()) emit painted(paint_.finish());
  const std::optional<Grip> grip = std::exchange(grip_, std::nullopt);
  if (grip && !grip->dragged && event->button() == Qt::LeftButton) emit clicked(grip->start);
}

void WaterfallView::mouseDoubleClickEvent(QMouseEvent* event) {
  paint_.works_at(figure(), centre_of(*event)) ? mousePressEvent(event) : reset_zoom();
}

void WaterfallView::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) paint_.cancel();
  update();
  QOpenGLWidget::keyPressEvent(event);
}

QPointF WaterfallView::centre_of(const QMouseEvent& event) const {
  return event.position() + QPointF(0.5, 0.5) / devicePixelRatioF();
}

void WaterfallView::leaveEvent(QEvent* /*event*/) {
  point_at(std::nullopt);
}

void WaterfallView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) layers_.forget_all();
  QOpenGLWidget::changeEvent(event);
}

}  // namespace rfiscope::gui
