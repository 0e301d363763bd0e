// The widget that shows a frame's panes, which share their zoom and cursor, and takes the mouse.

#pragma once

#include <QWidget>

#include "gui/views/canvas.h"
#include "gui/views/deform_tool.h"
#include "gui/views/histogram_tool.h"
#include "gui/views/layer_cache.h"
#include "gui/views/paint_tool.h"
#include "preview/drafter.h"

namespace rfiscope::gui {

class WaterfallView : public QWidget {
  Q_OBJECT

 public:
  WaterfallView();
  WaterfallView(const WaterfallView&) = delete;
  WaterfallView& operator=(const WaterfallView&) = delete;
  ~WaterfallView() override;

  /// The frame's back end must outlive the view, and so must a draft's.
  void show_frame(const Frame& frame);
  /// Lays a draft over the panes, until this is called with null.
  void show_draft(std::shared_ptr<const Draft> draft);
  void show_profiles(std::shared_ptr<const Profiles> profiles);
  /// Disables drags that edit the pipeline, since they would start from an out-of-date picture's.
  void set_stale(bool stale) { stale_ = stale; }
  /// Makes a drag on a processed pane move the handles, if there are any, and not the view.
  void show_handles(std::optional<DeformHandles> handles);
  /// A brush makes the left and right buttons paint, and the middle one pan.
  void set_brush(std::optional<Brush> brush);

  void reset_zoom();
  /// Undoes the drags of the colour limits, and the histograms' zoom.
  void reset_contrast();
  /// Marks a channel until the next `reset_zoom`.
  void mark_channel(int channel) { marked_channel_ = channel; }
  void set_viewport(Page page, const Viewport& viewport);
  /// Zooms about the middle of the view; a factor above 1 magnifies.
  void zoom(double factor);

  const Frame& frame() const { return frame_; }
  const std::shared_ptr<const Draft>& draft() const { return draft_; }
  Figure figure() const;
  Viewport viewport(Page page) const { return viewports_.at(zoom_group(page)); }
  /// Sets the request's viewport and raster sizes to those of the view.
  void fit_to_view(FrameRequest& request) const;
  /// Returns the pane under the mouse, or else the first.
  int pointed_pane() const;
  QWidget& canvas() const { return *canvas_; }

 signals:
  /// The viewport or the panes' size may have changed, so the rasters should be requested again.
  void view_changed();
  void pointed(const QString& readout);
  void probed(const Probe& probe);
  void clicked(QPointF point);
  /// The user wants a pane to fill the view, or all the panes back if one does.
  void fill_toggled(int pane);
  /// The wheel was turned over the gallery; a positive number means the next page.
  void scrolled(int by);
  void painted(const PaintTool::Stroke& stroke);
  void edited(const Pipeline& pipeline);
  /// A new frame or draft is on the screen.
  void drawn(DisplayPath path, double frame_ms);
  void gpu_failed(const QString& cause);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  struct Grip {
    std::optional<int> pane;
    QPointF start;
    Spot spot;
    std::optional<Range> contrast;  ///< The initial contrast, in a drag with the right button.
    bool dragged = false;
  };

  /// The pages that show the waterfall share their zoom. A thumbnail or a matrix of antennas zooms
  /// only while it fills the view, and then by itself.
  enum ZoomGroup : std::uint8_t { kWaterfall, kViews, kMaps, kWindows, kLonePane, kZoomGroups };

  ZoomGroup zoom_group(Page page) const;
  /// Returns the centre of the device pixel under the mouse.
  QPointF centre_of(const QMouseEvent& event) const;
  void zoom_about(Spot spot, double row_factor, double col_factor);
  void drag_to(const QMouseEvent& event);
  void point_at(std::optional<QPointF> point);
  std::vector<QRect> crosshairs(const Figure& figure) const;
  void paint_scene(QPainter& painter, const PaneDrawer& draw_panes);

  Graphics graphics_ = Graphics::of_this_display();
  QWidget* canvas_;
  Frame frame_;
  std::shared_ptr<const Draft> draft_;
  std::optional<double> undrawn_ms_;  ///< The time that a frame took, until it has been drawn.
  bool stale_ = false;
  int wheel_turned_ = 0;
  Page pressed_on_ = Page::channels;
  std::optional<int> marked_channel_;
  std::array<Viewport, kZoomGroups> viewports_;
  std::map<std::string, Range> contrasts_;
  LayerCache layers_;
  std::optional<QPointF> cursor_;
  std::optional<Grip> grip_;
  DeformTool deform_;
  PaintTool paint_;
  HistogramTool histograms_;
};

}  // namespace rfiscope::gui
