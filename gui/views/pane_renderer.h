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
    std::unique_ptr<TextureLink> link;
    Raster held;
  };

  void load(Slot& slot, const Raster& raster, const Backend& backend);
  QOpenGLTexture& colour_texture(const QImage& map);

  DisplayPath path_;
  QOpenGLShaderProgram program_;
  QOpenGLVertexArrayObject vertices_;
  std::map<int, Slot> slots_;
  std::map<qint64, QOpenGLTexture> colour_textures_;
};

}  // namespace rfiscope::gui
