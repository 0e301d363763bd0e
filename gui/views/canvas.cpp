#include "gui/views/canvas.h"

#include <QOpenGLWidget>

#include "gui/figure/pane_image.h"
#include "gui/views/pane_renderer.h"

namespace rfiscope::gui {
namespace {

/// Paints the panes as `rfiscope render` does, and keeps each until it changes.
class PaintedPanes {
 public:
  DisplayPath draw(QPainter& painter, const Figure& figure) {
    const Frame& frame = figure.frame();
    std::map<int, Painted> earlier = std::exchange(painted_, {});
    for (const int index : figure.shown_panes()) {
      const Pane& pane = frame.panes[index];
      const Key key{pane.raster.texels,
                    figure.texel_map(index, painter.device()->devicePixelRatioF()),
                    figure.limits(index), figure.display()};
      const QImage image = earlier[index].key == key
                               ? earlier[index].image
                               : pane_image(pane, *frame.backend, key.map, key.limits, key.display);
      painted_[index] = {key, image};
      painter.drawImage(figure.pane(index), image);
    }
    return DisplayPath::painted;
  }

 private:
  struct Key {
    Buffer<Texel> texels;
    TexelMap map;
    Range limits;
    Display display;

    bool operator==(const Key&) const = default;
  };

  struct Painted {
    Key key;
    QImage image;
  };

  std::map<int, Painted> painted_;
};

class PaintedCanvas final : public QWidget {
 public:
  PaintedCanvas(Scene scene, QWidget* parent) : QWidget(parent), scene_(std::move(scene)) {
    setAttribute(Qt::WA_OpaquePaintEvent);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    scene_(painter, std::bind_front(&PaintedPanes::draw, &panes_));
  }

 private:
  Scene scene_;
  PaintedPanes panes_;
};

class OpenGlCanvas final : public QOpenGLWidget {
 public:
  OpenGlCanvas(DisplayPath best_path, Scene scene, QWidget* parent)
      : QOpenGLWidget(parent), best_path_(best_path), scene_(std::move(scene)) {}
  OpenGlCanvas(const OpenGlCanvas&) = delete;
  OpenGlCanvas& operator=(const OpenGlCanvas&) = delete;
  ~OpenGlCanvas() override {
    if (context() != nullptr) context()->disconnect(this);
    release_renderer();
  }

 protected:
  void initializeGL() override {
    connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, [this] { release_renderer(); });
    renderer_ = std::make_unique<PaneRenderer>(best_path_);
  }

  void paintGL() override {
    QPainter painter(this);
    scene_(painter, std::bind_front(&OpenGlCanvas::draw_panes, this));
  }

 private:
  DisplayPath draw_panes(QPainter& painter, const Figure& figure) {
    if (!renderer_->works()) return painted_.draw(painter, figure);
    painter.beginNativePainting();
    const auto end = qScopeGuard([&] { painter.endNativePainting(); });
    return renderer_->draw(figure, devicePixelRatioF());
  }

  void release_renderer() {
    makeCurrent();
    renderer_.reset();
    doneCurrent();
  }

  DisplayPath best_path_;
  Scene scene_;
  std::unique_ptr<PaneRenderer> renderer_;
  PaintedPanes painted_;  ///< For a driver that refuses the shaders.
};

}  // namespace

QWidget* make_canvas(DisplayPath best_path, Scene scene, QWidget* parent) {
  QWidget* canvas = best_path == DisplayPath::painted
                        ? static_cast<QWidget*>(new PaintedCanvas(std::move(scene), parent))
                        : new OpenGlCanvas(best_path, std::move(scene), parent);
  canvas->setAttribute(Qt::WA_TransparentForMouseEvents);
  return canvas;
}

}  // namespace rfiscope::gui
