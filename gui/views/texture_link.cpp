#include "gui/views/texture_link.h"

#ifdef RFISCOPE_CUDA
#include <cuda_gl_interop.h>
#endif

#include <algorithm>
#include <vector>

namespace rfiscope::gui {

#ifdef RFISCOPE_CUDA
namespace {

/// Clears a failure, so that later calls are not blamed for it.
bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

}  // namespace

TextureLink link_texture(unsigned texture) {
  unsigned count = 0;
  int drawing_device = -1;
  if (!succeeded(cudaGLGetDevices(&count, &drawing_device, 1, cudaGLDeviceListAll))) return nullptr;
  if (count == 0 || drawing_device != 0) return nullptr;
  cudaGraphicsResource_t resource = nullptr;
  if (!succeeded(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D,
                                             cudaGraphicsRegisterFlagsWriteDiscard))) {
    return nullptr;
  }
  return {resource,
          [](cudaGraphicsResource_t own) { succeeded(cudaGraphicsUnregisterResource(own)); }};
}

bool copy_to_textures(std::span<const TextureCopy> copies) {
  std::vector<cudaGraphicsResource_t> resources;
  for (const TextureCopy& copy : copies) resources.push_back(copy.link.get());
  const auto count = static_cast<int>(resources.size());
  if (std::ranges::count(resources, nullptr) > 0 ||
      !succeeded(cudaGraphicsMapResources(count, resources.data())))
    return false;
  const bool copied = std::ranges::all_of(copies, [](const TextureCopy& copy) {
    const std::size_t width = copy.shape.cols * sizeof(Texel);
    cudaArray_t array = nullptr;
    return succeeded(cudaGraphicsSubResourceGetMappedArray(&array, copy.link.get(), 0, 0)) &&
           succeeded(cudaMemcpy2DToArrayAsync(array, 0, 0, copy.texels, width, width,
                                              copy.shape.rows, cudaMemcpyDeviceToDevice));
  });
  return succeeded(cudaGraphicsUnmapResources(count, resources.data())) && copied;
}
#else
TextureLink link_texture(unsigned /*texture*/) {
  return nullptr;
}

bool copy_to_textures(std::span<const TextureCopy> /*copies*/) {
  return false;
}
#endif

}  // namespace rfiscope::gui
