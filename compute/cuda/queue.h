// A CUDA stream with its own pool of memory.

#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <optional>

namespace rfiscope::cuda {

/// A pool keeps freed memory, so that the next frame or batch need not ask the driver again. When
/// memory is short, the pools of one GPU give way to each other: the window's to an export's.
/// The GPU must be current, except for `release` and the destructor, which any thread may call.
class Queue {
 public:
  /// Uses the stream `lent` if there is one. The pool keeps up to `kept_bytes`.
  Queue(int gpu, std::size_t kept_bytes, std::optional<cudaStream_t> lent);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  int gpu() const { return gpu_; }
  cudaStream_t stream() const { return stream_; }

  /// Returns the GPU's free bytes, after taking back what the pools keep if that is much of them.
  std::size_t claim_free_bytes() const;

  /// Returns null if the GPU has no room.
  void* allocate(std::size_t bytes);
  void release(void* memory);

 private:
  int gpu_;
  bool borrowed_;
  cudaStream_t stream_;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace rfiscope::cuda
