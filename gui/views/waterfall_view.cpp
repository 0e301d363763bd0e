#include "gui/views/waterfall_view.h"

#include <QElapsedTimer>
#include <QMouseEvent>

#include "gui/figure/decorations.h"
#include "gui/figure/overlays.h"
#include "gui/figure/pane_image.h"
#include "gui/views/readout.h"
#include "gui/views/zoom.h"

namespace rfiscope::gui {
namespace {

constexpr double kFewestSamples = 4;
constexpr double kLinesPerStretch = 16;
constexpr QColor kCrosshairColour(255, 255, 255, 110);

/// Follows DS9: dragging right raises the colour limits, and dragging up narrows them.
Range stretched(Range contrast, QPointF by) {
  const double width = std::clamp(contrast.width() * std::pow(8, by.y()), 1e-3, 1e3);
  const double middle = contrast.at(0.5 + by.x());
  return {middle - width / 2, middle + width / 2};
}

/// Draws each of the draft's panes in its place, within a dotted line.
void paint_draft(QPainter& painter, const Figure& figure, const Draft& draft) {
  for (const int index : figure.shown_panes()) {
    const Pane* pane = draft.pane_for(figure.frame(), index);
    if (pane == nullptr) continue;
    const Viewport place = draft.place_of(*pane);
    const QRect rect = figure.rect_of(index, place);
    if (rect.isEmpty()) continue;
    const TexelMap map =
        figure.texel_map(index, painter.device()->devicePixelRatioF(), *pane, place);
    painter.drawImage(
        rect, pane_image(*pane, *draft.frame.backend, map, figure.limits(index), figure.display()));
    painter.setPen(QPen(Qt::white, 0, Qt::DotLine));
    painter.drawRect(rect.adjusted(0, 0, -1, -1));
  }
}

}  // namespace

WaterfallView::WaterfallView()
    : canvas_(make_canvas(graphics_.best_path, std::bind_front(&WaterfallView::paint_scene, this),
                          this)) {
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(320, 200);
}

// The canvas holds rasters of the frame, and goes first.
WaterfallView::~WaterfallView() {
  delete canvas_;
}

auto WaterfallView::zoom_group(Page page) const -> ZoomGroup {
  if (page == frame_.subject.page && frame_.filled) {
    const Picture& picture = frame_.panes[*frame_.filled].picture;
    if (picture.axes[0].names || (page == Page::patches && *frame_.filled > 0)) return kLonePane;
  }
  if (page == Page::inspect && frame_.joined) return kWindows;
  return page == Page::augmentations ? kViews : page == Page::overview ? kMaps : kWaterfall;
}

Figure WaterfallView::figure() const {
  Figure::Look look{.size = size(),
                    .font = font(),
                    .viewport = viewport(frame_.subject.page),
                    .contrasts = contrasts_,
                    .marked_channel = marked_channel_};
  histograms_.apply_to(look);
  return {frame_, std::move(look)};
}

void WaterfallView::fit_to_view(FrameRequest& request) const {
  request.viewport = viewport(request.subject.page);
  figure().set_raster_sizes(request, devicePixelRatioF(), graphics_.largest_texture);
}

int WaterfallView::pointed_pane() const {
  return cursor_ ? figure().pane_at(*cursor_).value_or(0) : 0;
}

void WaterfallView::show_frame(const Frame& frame) {
  if (!decorated_alike(frame_, frame)) {
    layers_.forget_all();
    const bool rearranged =
        frame.panes.size() != frame_.panes.size() || frame.filled != frame_.filled;
    if (rearranged) grip_.reset();
    if (rearranged || frame.subject.waterfall != frame_.subject.waterfall) paint_.cancel();
  }
  if (frame.subject != frame_.subject) layers_.forget(Layer::strip);
  if (!frame.filled) viewports_[kLonePane] = {};
  frame_ = frame;
  undrawn_ms_ = frame.compute_ms;
  show_profiles(frame.profiles);
  point_at(cursor_);
  canvas_->update();
  emit view_changed();
}

void WaterfallView::show_draft(std::shared_ptr<const Draft> draft) {
  if (draft) undrawn_ms_ = draft->frame.compute_ms;
  draft_ = std::move(draft);
  canvas_->update();
}

void WaterfallView::show_profiles(std::shared_ptr<const Profiles> profiles) {
  frame_.profiles = std::move(profiles);
  layers_.forget(Layer::side_profile);
  layers_.forget(Layer::top_profile);
  const Figure shown = figure();
  canvas_->update(QRegion(shown.layout().side_band) + shown.layout().top_band);
}

void WaterfallView::show_handles(std::optional<DeformHandles> handles) {
  deform_.show(std::move(handles));
  canvas_->update();
}

void WaterfallView::set_brush(std::optional<Brush> brush) {
  paint_.take(brush);
  canvas_->update();
}

void WaterfallView::set_viewport(Page page, const Viewport& viewport) {
  viewports_.at(zoom_group(page)) = viewport;
  point_at(cursor_);
  canvas_->update();
  emit view_changed();
}

void WaterfallView::reset_contrast() {
  contrasts_.clear();
  histograms_.reset_zoom();
  canvas_->update();
}

void WaterfallView::reset_zoom() {
  viewports_ = {};
  marked_channel_.reset();
  set_viewport(frame_.subject.page, {});
}

void WaterfallView::zoom(double factor) {
  const Viewport view = viewport(frame_.subject.page);
  zoom_about({view.rows.at(0.5), view.cols.at(0.5)}, factor, factor);
}

void WaterfallView::zoom_about(Spot spot, double row_factor, double col_factor) {
  if (frame_.panes.empty()) return;
  const Viewport view = viewport(frame_.subject.page);
  Shape shape;
  for (const int pane : figure().shown_panes()) {
    const Shape own = frame_.panes[pane].picture.shape;
    shape = {std::max(shape.rows, own.rows), std::max(shape.cols, own.cols)};
  }
  set_viewport(frame_.subject.page,
               {zoomed(view.rows, spot.row, row_factor, kFewestSamples / shape.rows),
                zoomed(view.cols, spot.col, col_factor, kFewestSamples / shape.cols)});
}

void WaterfallView::point_at(std::optional<QPointF> point) {
  const Figure shown = figure();
  // Only the crosshairs are drawn again, since every changed pixel may have to cross a network.
  for (const QRect& line : crosshairs(shown)) canvas_->update(line.adjusted(-1, -1, 1, 1));
  cursor_ = point;
  for (const QRect& line : crosshairs(shown)) canvas_->update(line.adjusted(-1, -1, 1, 1));
  if (paint_.has_brush()) canvas_->update();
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
}

/// Returns two lines through the cursor's place on each pane of the pointed one's kind.
std::vector<QRect> WaterfallView::crosshairs(const Figure& figure) const {
  const std::optional<int> pointed = cursor_ ? figure.pane_at(*cursor_) : std::nullopt;
  if (!pointed || figure.picture(*pointed).axes[0].bare) return {};
  std::vector<QRect> lines;
  for (const int pane : figure.shown_panes()) {
    if (figure.picture(pane).axes[0].bare ||
        figure.is_waterfall(pane) != figure.is_waterfall(*pointed))
      continue;
    const QRect rect = figure.pane(pane);
    const QPointF point = figure.point_of(pane, figure.spot_at(*pointed, *cursor_));
    lines.push_back(QRect(rect.left(), static_cast<int>(point.y()), rect.width(), 1) & rect);
    lines.push_back(QRect(static_cast<int>(point.x()), rect.top(), 1, rect.height()) & rect);
  }
  return lines;
}

void WaterfallView::paint_scene(QPainter& painter, const PaneDrawer& draw_panes) {
  QElapsedTimer timer;
  timer.start();
  const Figure shown = figure();
  layers_.paint(painter, shown, palette());
  DisplayPath path = graphics_.best_path;
  try {
    path = draw_panes(painter, shown);
  } catch (const GpuError& problem) {
    emit gpu_failed(problem.cause.c_str());
  }
  if (draft_) paint_draft(painter, shown, *draft_);
  paint_overlays(painter, shown, palette());
  for (const QRect& line : crosshairs(shown)) painter.fillRect(line, kCrosshairColour);
  for (const int pane : shown.shown_panes()) {
    painter.setClipRect(shown.pane(pane));
    deform_.paint(painter, shown, pane);
    paint_.paint(painter, shown, pane, cursor_);
  }
  if (const std::optional<double> compute_ms = std::exchange(undrawn_ms_, std::nullopt))
    emit drawn(path, *compute_ms + static_cast<double>(timer.nsecsElapsed()) / 1e6);
}

void WaterfallView::resizeEvent(QResizeEvent* /*event*/) {
  canvas_->resize(size());
  emit view_changed();
}

void WaterfallView::wheelEvent(QWheelEvent* event) {
  const Figure shown = figure();
  const std::optional<int> pane = shown.pane_at(event->position());
  if (frame_.thumbnails && !frame_.filled && pane != 0) {
    // A touchpad turns by fractions of a notch.
    wheel_turned_ += event->angleDelta().y();
    if (std::abs(wheel_turned_) >= kWheelNotch)
      emit scrolled(std::exchange(wheel_turned_, 0) < 0 ? 1 : -1);
    return;
  }
  const double factor = zoom_factor(*event);
  if (!pane) {
    histograms_.zoom(shown, event->position(), factor);
    canvas_->update(shown.layout().strip);
  } else if (shown.picture(*pane).zooms) {
    zoom_about(shown.spot_at(*pane, event->position()),
               event->modifiers().testFlag(Qt::ShiftModifier) ? 1 : factor,
               event->modifiers().testFlag(Qt::ControlModifier) ? 1 : factor);
  }
}

void WaterfallView::mousePressEvent(QMouseEvent* event) {
  if (paint_.painting()) return;
  const Figure shown = figure();
  const QPointF point = event->position();
  const Qt::MouseButton button = event->button();
  pressed_on_ = frame_.subject.page;
  if (button != Qt::MiddleButton && paint_.works_at(shown, centre_of(*event))) {
    paint_.begin(shown, centre_of(*event), button == Qt::RightButton);
    canvas_->update();
    return;
  }
  grip_ = {shown.pane_at(point), point};
  if (button == Qt::LeftButton) {
    if (!stale_) deform_.grab(shown, point);
    histograms_.grab(shown, point, !stale_);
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
  canvas_->update(histograms_.dragging() ? shown.layout().strip : rect());
  const std::optional<Pipeline> pipeline =
      histograms_.dragging()
          ? histograms_.drag(point)
          : deform_.drag(shown, point, event.modifiers().testFlag(Qt::ShiftModifier));
  if (pipeline) emit edited(*pipeline);
  if (pipeline || !grip_->pane) return;
  const int pane = *grip_->pane;
  if (grip_->contrast) {
    contrasts_[shown.picture(pane).quantity] =
        stretched(*grip_->contrast, (point - grip_->start) / (kLinesPerStretch * shown.line()));
  } else if (shown.picture(pane).zooms) {
    setCursor(Qt::ClosedHandCursor);
    const Spot now = shown.spot_at(pane, point);
    const Viewport view = viewport(frame_.subject.page);
    set_viewport(frame_.subject.page, {moved(view.rows, grip_->spot.row - now.row),
                                       moved(view.cols, grip_->spot.col - now.col)});
  }
}

void WaterfallView::mouseMoveEvent(QMouseEvent* event) {
  const Figure shown = figure();
  const QPointF point = event->position();
  const QPointF centre = centre_of(*event);
  if (paint_.painting()) paint_.extend(shown, centre);
  if (grip_ && (point - grip_->start).manhattanLength() > 3) grip_->dragged = true;
  if (grip_ && grip_->dragged) {
    cursor_ = centre;
    drag_to(*event);
    return;
  }
  Qt::CursorShape shape = paint_.works_at(shown, centre) ? Qt::CrossCursor : Qt::ArrowCursor;
  if (!stale_ && HistogramTool::has_limit_at(shown, point)) shape = Qt::SplitHCursor;
  setCursor(deform_.cursor_at(shown, point).value_or(shape));
  point_at(centre);
}

void WaterfallView::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  deform_.release();
  histograms_.release();
  canvas_->update();
  if (paint_.painting()) emit painted(paint_.finish());
  const std::optional<Grip> grip = std::exchange(grip_, std::nullopt);
  if (!grip || grip->dragged || event->button() != Qt::LeftButton) return;
  const Figure shown = figure();
  const std::vector<int> panes = shown.shown_panes();
  const auto pressed = std::ranges::find_if(
      panes, [&](int pane) { return shown.fill_button(pane).contains(grip->start.toPoint()); });
  pressed != panes.end() ? emit fill_toggled(*pressed) : emit clicked(grip->start);
}

void WaterfallView::mouseDoubleClickEvent(QMouseEvent* event) {
  const Figure shown = figure();
  const std::optional<int> pane = shown.pane_at(event->position());
  if (paint_.works_at(shown, centre_of(*event))) {
    mousePressEvent(event);
  } else if (!pane) {
    histograms_.reset_zoom(shown, event->position());
  } else if (pressed_on_ == frame_.subject.page && pressed_on_ != Page::overview) {
    // On the Overview, the first click has gone to another page.
    emit fill_toggled(*pane);
  }
}

void WaterfallView::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape || !paint_.painting()) {
    QWidget::keyPressEvent(event);
    return;
  }
  paint_.cancel();
  canvas_->update();
}

QPointF WaterfallView::centre_of(const QMouseEvent& event) const {
  return event.position() + QPointF(0.5, 0.5) / devicePixelRatioF();
}

void WaterfallView::leaveEvent(QEvent* /*event*/) {
  point_at(std::nullopt);
}

void WaterfallView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) layers_.forget_all();
  QWidget::changeEvent(event);
}

}  // namespace rfiscope::gui
