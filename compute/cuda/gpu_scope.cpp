#include "cuda/gpu_scope.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "core/shared_library.h"

namespace rfiscope::cuda {
namespace {

/// The runtime cannot tell or choose a thread's context, so these come from the driver.
struct ContextCalls {
  SharedLibrary driver{"libcuda.so.1"};
  decltype(cuCtxGetCurrent)* get = driver.function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxSetCurrent)* set = driver.function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
};

const ContextCalls& context_calls() {
  static const ContextCalls calls;
  return calls;
}

}  // namespace

GpuScope::GpuScope(int gpu) {
  context_calls().get(&before_);
  cudaSetDevice(gpu);
}

GpuScope::~GpuScope() {  // NOLINT(bugprone-exception-escape): the constructor has found the calls.
  context_calls().set(before_);
}

}  // namespace rfiscope::cuda
