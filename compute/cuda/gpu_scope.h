// Directs a thread's CUDA calls to one GPU, and leaves no trace on the others.

#pragma once

struct CUctx_st;

namespace rfiscope::cuda {

/// Makes a GPU current for its lifetime, and then gives the thread back the context that it had, or
/// none. Going back with cudaSetDevice would create a context on GPU 0, which takes hundreds of
/// megabytes from whoever works there. A failure shows in the next call of CUDA.
class GpuScope {
 public:
  explicit GpuScope(int gpu);
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;
  ~GpuScope();

 private:
  CUctx_st* before_ = nullptr;
};

}  // namespace rfiscope::cuda
