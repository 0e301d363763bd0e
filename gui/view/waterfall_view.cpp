#include "gui/view/waterfall_view.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QMouseEvent>
#include <QPainter>

#include "gui/figure/decorations.h"
#include "gui/view/readout.h"

namespace rfiscope::gui {
namespace {

constexpr double kZoomPerNotch = 1.3;
constexpr double kFewestSamples = 4;

Range moved(Range view, double by) {
  const double low = std::clamp(view.low + by, 0.0, std::max(0.0, 1 - view.width()));
  return {low, low + view.width()};
}

Range zoomed(Range view, double about, double factor, int samples) {
  const double width =
      std::clamp(view.width() / factor, std::min(1.0, kFewestSamples / samples), 1.0);
  return moved({0, width}, about - view.share_of(about) * width);
}

}  // namespace

WaterfallView::WaterfallView(const Backend& backend, QWidget* parent)
    : QOpenGLWidget(parent), backend_(backend) {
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
  return {frame_, {size(), font(), swapped_, viewport(frame_.subject.page)}};
}

void WaterfallView::show_frame(const Frame& frame) {
  if (!decorated_alike(frame_, frame)) {
    decorations_ = {};
    if (frame.panes.size() != frame_.panes.size()) grip_.reset();
    if (frame.panes.size() != frame_.panes.size() ||
        frame.subject.waterfall != frame_.subject.waterfall)
      paint_.cancel();
  }
  frame_ = frame;
  frame_is_new_ = true;
  point_at(cursor_);
  emit view_changed();
}

void WaterfallView::set_swapped(bool swapped) {
  swapped_ = swapped;
  set_viewport(viewport(frame_.subject.page));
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
  viewports_.at(static_cast<std::size_t>(frame_.subject.page)) = viewport;
  point_at(cursor_);
  emit view_changed();
}

void WaterfallView::reset_zoom() {
  viewports_ = {};
  set_viewport({});
}

void WaterfallView::zoom(double factor) {
  const Viewport view = viewport(frame_.subject.page);
  zoom_about({view.rows.at(0.5), view.cols.at(0.5)}, factor, factor);
}

void WaterfallView::zoom_about(Spot spot, double row_factor, double col_factor) {
  if (frame_.panes.empty()) return;
  const Viewport view = viewport(frame_.subject.page);
  const Shape input = frame_.panes.front().picture.shape;
  const Shape result = frame_.panes.back().picture.shape;
  const Shape shape{std::max(input.rows, result.rows), std::max(input.cols, result.cols)};
  set_viewport({zoomed(view.rows, spot.row, row_factor, shape.rows),
                zoomed(view.cols, spot.col, col_factor, shape.cols)});
}

void WaterfallView::point_at(std::optional<QPointF> point) {
  cursor_ = point;
  const Figure shown = figure();
  const std::optional<int> pane = point ? shown.pane_at(*point) : std::nullopt;
  emit pointed(point && pane ? readout(frame_, backend_, *pane, shown.spot_at(*pane, *point)) : "");
  update();
}

void WaterfallView::initializeGL() {
  connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &WaterfallView::release_renderer);
  try {
    renderer_ = std::make_unique<PaneRenderer>(backend_);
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
  const double ratio = devicePixelRatioF();
  if (decorations_.isNull() || decorated_look_ != shown.look() ||
      decorations_.devicePixelRatio() != ratio) {
    decorations_ = paint_decorations(shown, palette(), ratio);
    decorated_look_ = shown.look();
  }

  QPainter painter(this);
  painter.drawImage(QPoint(), decorations_);
  painter.beginNativePainting();
  renderer_->draw(shown, ratio);
  painter.endNativePainting();
  paint_marks(painter, shown);
  painter.end();

  if (!std::exchange(frame_is_new_, false)) return;
  context()->functions()->glFinish();
  emit drawn(renderer_->path(),
             frame_.compute_ms + static_cast<double>(timer.nsecsElapsed()) / 1e6);
}

/// The shared cursor, the outline of the chosen patch, and the handles.
void WaterfallView::paint_marks(QPainter& painter, const Figure& figure) const {
  const std::optional<int> pointed = cursor_ ? figure.pane_at(*cursor_) : std::nullopt;
  const std::optional<int> chosen = frame_.chosen_patch();
  const bool on_channels = frame_.subject.page == Page::channels;
  if (figure.pane_count() == 0 && frame_.subject.waterfall) {
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(rect(), Qt::AlignCenter, "keep drops every image of this waterfall.");
  }
  for (int pane = 0; on_channels && pane < figure.pane_count(); ++pane) {
    const QRectF rect = figure.pane(pane);
    painter.setClipRect(figure.pane(pane));
    if (cursor_ && pointed) {
      const QPointF point = figure.point_of(pane, figure.spot_at(*pointed, *cursor_));
      painter.setPen(QPen(QColor(255, 255, 255, 110), 0));
      painter.drawLine(QPointF(rect.left(), point.y()), QPointF(rect.right(), point.y()));
      painter.drawLine(QPointF(point.x(), rect.top()), QPointF(point.x(), rect.bottom()));
    }
    if (chosen && (frame_.one_patch ? pane == 0 : frame_.subject.focus && pane > 0)) {
      const auto [corner, shape] = frame_.patches[*chosen];
      const Shape whole = frame_.canvas;
      const auto point = [&](double row, double col) {
        return figure.point_of(pane, {row / whole.rows, col / whole.cols});
      };
      painter.setPen(QPen(Qt::white, 1.5));
      painter.drawRect(QRectF(point(corner.row, corner.col),
                              point(corner.row + shape.rows, corner.col + shape.cols)));
    }
    deform_.paint(painter, figure, pane);
    paint_.paint(painter, figure, pane, cursor_);
  }
}

void WaterfallView::wheelEvent(QWheelEvent* event) {
  const Figure shown = figure();
  const std::optional<int> pane = shown.pane_at(event->position());
  if (!pane) return;
  const double factor = std::pow(kZoomPerNotch, event->angleDelta().y() / 120.0);
  zoom_about(shown.spot_at(*pane, event->position()),
             event->modifiers().testFlag(Qt::ShiftModifier) ? 1 : factor,
             event->modifiers().testFlag(Qt::ControlModifier) ? 1 : factor);
}

void WaterfallView::mousePressEvent(QMouseEvent* event) {
  const Figure shown = figure();
  const std::optional<int> pane = shown.pane_at(event->position());
  if (!pane || paint_.painting()) return;
  const bool middle = event->button() == Qt::MiddleButton;
  if (!middle && paint_.works_at(shown, event->position())) {
    paint_.begin(shown, centre_of(*event), event->button() == Qt::RightButton);
    update();
    return;
  }
  if (!middle && event->button() != Qt::LeftButton) return;
  grip_ = {*pane, event->position(), shown.spot_at(*pane, event->position())};
  if (!middle) deform_.grab(shown, event->position());
}

void WaterfallView::mouseMoveEvent(QMouseEvent* event) {
  cursor_ = centre_of(*event);
  if (paint_.painting()) paint_.extend(figure(), *cursor_);
  if (grip_ && (event->position() - grip_->start).manhattanLength() > 3) grip_->dragged = true;
  if (!grip_ || !grip_->dragged) {
    setCursor(deform_.cursor_at(figure(), event->position())
                  .value_or(paint_.works_at(figure(), event->position()) ? Qt::CrossCursor
                                                                         : Qt::ArrowCursor));
    point_at(cursor_);
    return;
  }
  const bool snaps = event->modifiers().testFlag(Qt::ShiftModifier);
  if (const std::optional<Pipeline> pipeline = deform_.drag(figure(), event->position(), snaps)) {
    emit deformed(*pipeline);
    return;
  }
  setCursor(Qt::ClosedHandCursor);
  const Spot now = figure().spot_at(grip_->pane, event->position());
  const Viewport view = viewport(frame_.subject.page);
  set_viewport(
      {moved(view.rows, grip_->spot.row - now.row), moved(view.cols, grip_->spot.col - now.col)});
}

void WaterfallView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  unsetCursor();
  deform_.release();
  if (paint_.painting()) emit painted(paint_.finish());
  const std::optional<Grip> grip = std::exchange(grip_, std::nullopt);
  if (!grip || grip->dragged || frame_.subject.page != Page::channels) return;
  if (!frame_.patches.empty() && (!frame_.one_patch || grip->pane == 0))
    emit patch_picked(grip->spot.in(frame_.canvas));
}

void WaterfallView::mouseDoubleClickEvent(QMouseEvent* event) {
  paint_.works_at(figure(), event->position()) ? mousePressEvent(event) : reset_zoom();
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
  if (event->type() == QEvent::PaletteChange) decorations_ = {};
  QOpenGLWidget::changeEvent(event);
}

}  // namespace rfiscope::gui
