#include "gui/views/pane_renderer.h"

#include <QVector3D>

#include "core/resources.h"
#include "gui/figure/colour_map.h"

namespace rfiscope::gui {

std::unique_ptr<QOpenGLTexture> make_raster_texture(Shape shape) {
  auto texture = std::make_unique<QOpenGLTexture>(QOpenGLTexture::Target2D);
  texture->setFormat(QOpenGLTexture::RG32F);
  texture->setSize(shape.cols, shape.rows);
  texture->setMinMagFilters(QOpenGLTexture::Nearest, QOpenGLTexture::Nearest);
  texture->allocateStorage(QOpenGLTexture::RG, QOpenGLTexture::Float32);
  return texture;
}

PaneRenderer::PaneRenderer(DisplayPath best_path) : best_path_(best_path) {
  initializeOpenGLFunctions();
  const auto add = [&](QOpenGLShader::ShaderType type, const char* name) {
    return program_.addShaderFromSourceCode(type, std::string(resource(name)).c_str());
  };
  if (add(QOpenGLShader::Vertex, "shaders/pane.vert") &&
      add(QOpenGLShader::Fragment, "shaders/pane.frag") && program_.link())
    vertices_.create();
}

DisplayPath PaneRenderer::load(const Figure& figure) {
  const Frame& frame = figure.frame();
  DisplayPath path = frame.backend != nullptr && frame.backend->uses_host_memory()
                         ? DisplayPath::upload
                         : best_path_;
  slots_.erase(slots_.lower_bound(figure.pane_count()), slots_.end());
  std::vector<int> stale;
  std::vector<TextureCopy> copies;
  for (const int pane : figure.shown_panes()) {
    Slot& slot = slots_[pane];
    const Raster& raster = frame.panes[pane].raster;
    if (slot.held.texels == raster.texels) continue;
    if (std::exchange(slot.held, {}).grid.blocks != raster.grid.blocks) {
      slot.link.reset();
      slot.texture = make_raster_texture(raster.grid.blocks);
    }
    if (path == DisplayPath::interop && !slot.link)
      slot.link = link_texture(slot.texture->textureId());
    stale.push_back(pane);
    copies.push_back({slot.link, raster.texels.get(), raster.grid.blocks});
  }
  if (path == DisplayPath::interop && !copies.empty() && !copy_to_textures(copies))
    path = best_path_ = DisplayPath::upload;
  for (const int pane : stale) {
    Slot& slot = slots_[pane];
    const Raster& raster = frame.panes[pane].raster;
    if (path == DisplayPath::upload) {
      slot.link.reset();
      std::vector<Texel> copy;
      slot.texture->setData(QOpenGLTexture::RG, QOpenGLTexture::Float32,
                            texels_on_host(raster, *frame.backend, copy));
    }
    slot.held = raster;
  }
  return path;
}

QOpenGLTexture& PaneRenderer::colour_texture(const QImage& map) {
  const auto [entry, fresh] =
      colour_textures_.try_emplace(map.cacheKey(), map, QOpenGLTexture::DontGenerateMipMaps);
  if (fresh) entry->second.setMinMagFilters(QOpenGLTexture::Nearest, QOpenGLTexture::Nearest);
  return entry->second;
}

DisplayPath PaneRenderer::draw(const Figure& figure, double pixel_ratio) {
  const Frame& frame = figure.frame();
  const DisplayPath path = load(figure);

  const QOpenGLVertexArrayObject::Binder bound(&vertices_);
  program_.bind();
  program_.setUniformValue("texels", 0);
  program_.setUniformValue("colour_map", 1);
  program_.setUniformValue(
      "invalid_colour",
      QVector3D(kInvalidColour.redF(), kInvalidColour.greenF(), kInvalidColour.blueF()));

  const int height = qRound(figure.look().size.height() * pixel_ratio);
  for (const int i : figure.shown_panes()) {
    const Pane& pane = frame.panes[i];
    const TexelMap map = figure.texel_map(i, pixel_ratio);
    const QPoint corner(map.pixels.left(), height - 1 - map.pixels.bottom());
    glViewport(corner.x(), corner.y(), map.pixels.width(), map.pixels.height());
    for (int tint = 0; tint < std::ssize(kTintColours); ++tint)
      program_.setUniformValue(fmt::format("tint_colours[{}]", tint).c_str(),
                               tint_colour(tint, pane.picture, figure.display()));
    colour_texture(colour_map(pane.picture.tone, figure.display().colours)).bind(1);
    slots_[i].texture->bind(0);
    program_.setUniformValue("pane_corner", corner);
    program_.setUniformValue("swapped", map.swapped ? 1 : 0);
    program_.setUniformValue("origin", map.origin);
    program_.setUniformValue("per_pixel", map.per_pixel);
    program_.setUniformValue("downsampling", static_cast<int>(pane.downsampling));
    program_.setUniformValue("limits", QPointF(figure.limits(i).low, figure.limits(i).high));
    program_.setUniformValue("composite", pane.picture.tone == Picture::Tone::composite ? 1 : 0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
  program_.release();
  glFinish();  // See copy_to_textures.
  return path;
}

}  // namespace rfiscope::gui
