// CUDA-OpenGL interop for textures. The OpenGL context must be current for every call.

#pragma once

#include <memory>
#include <span>

#include "primitives/display.h"

struct cudaGraphicsResource;

namespace rfiscope::gui {

using TextureLink = std::shared_ptr<cudaGraphicsResource>;

/// Returns null where interop is refused: by Mesa, over remote X, or between two GPUs.
TextureLink link_texture(unsigned texture);

struct TextureCopy {
  TextureLink link;
  const Texel* texels;  ///< In the GPU's memory.
  Shape shape;
};

/// Copies without passing through the host. Handing textures to CUDA and back takes longer than the
/// copies do, so it is done once for them all. The texels must stay until OpenGL has
/// finished drawing with the textures. Returns false on failure.
bool copy_to_textures(std::span<const TextureCopy> copies);

}  // namespace rfiscope::gui
