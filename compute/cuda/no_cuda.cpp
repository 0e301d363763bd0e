#include "core/error.h"
#include "cuda/cuda_backend.h"

namespace rfiscope {

std::unique_ptr<Backend> make_cuda_backend() {
  throw Error("CUDA cannot be used because rfiscope was built without nvcc; use --device cpu.");
}

}  // namespace rfiscope
