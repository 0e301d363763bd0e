#pragma once

#include <memory>

#include "primitives/backend.h"

namespace rfiscope {

/// Computes on the first visible GPU, or throws an Error that says why it cannot.
/// `gpu` counts round the machine's, and becomes the calling thread's.
std::unique_ptr<Backend> make_cuda_backend(int gpu = 0);

/// Works in another library's stream, so that their jobs keep their order. Call `use_gpu` first.
std::unique_ptr<Backend> make_cuda_backend_on(void* stream);

/// Makes a GPU the calling thread's, and returns the one that was.
int use_gpu(int gpu);

}  // namespace rfiscope
