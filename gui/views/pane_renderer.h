// Draws the panes' pixels with OpenGL. The context must be current for every call and destruction.

#pragma once

#include <QOpenGLFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLTexture>
#include <QOpenGLVertexArrayObject>

#include "gui/figure/figure.h"
#include "gui/views/graphics.h"
#include "gui/views/texture_link.h"

namespace rfiscope::gui {

/// Returns a texture that holds a raster of this shape.
std::unique_ptr<QOpenGLTexture> make_raster_texture(Shape shape);

class PaneRenderer : protected QOpenGLFunctions {
 public:
  explicit PaneRenderer(DisplayPath best_path);

  /// Whether the driver has accepted the shaders.
  bool works() const { return program_.isLinked() && vertices_.isCreated(); }
  /// Returns when the panes are drawn, with the path that their rasters took.
  DisplayPath draw(const Figure& figure, double pixel_ratio);

 private:
  struct Slot {
    std::unique_ptr<QOpenGLTexture> texture;
    TextureLink link;
    Raster held;
  };

  /// Brings the shown panes' textures up to date, and returns the path that their rasters take.
  DisplayPath load(const Figure& figure);
  QOpenGLTexture& colour_texture(const QImage& map);

  DisplayPath best_path_;  ///< Falls to `upload` once interop has failed.
  QOpenGLShaderProgram program_;
  QOpenGLVertexArrayObject vertices_;
  std::map<int, Slot> slots_;
  std::map<qint64, QOpenGLTexture> colour_textures_;
};

}  // namespace rfiscope::gui
