#include "cuda/queue.h"

#include <map>
#include <mutex>

#include "cuda/gpu_scope.h"
#include "cuda/jobs.h"

namespace rfiscope::cuda {
namespace {

/// The pools of all the process's queues.
class Pools {
 public:
  /// Never destroyed, since a static back end may outlive it.
  static Pools& all() {
    static Pools& pools = *new Pools;
    return pools;
  }

  void add(cudaMemPool_t pool, int gpu) {
    const std::scoped_lock lock(mutex_);
    gpu_of_pool_[pool] = gpu;
  }

  void remove(cudaMemPool_t pool) {
    const std::scoped_lock lock(mutex_);
    gpu_of_pool_.erase(pool);
  }

  std::uint64_t unused_bytes(int gpu) {
    std::uint64_t unused = 0;
    for_each(gpu, [&](cudaMemPool_t pool) {
      std::uint64_t reserved = 0;
      std::uint64_t used = 0;
      check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
      check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
      unused += reserved - std::min(used, reserved);
    });
    return unused;
  }

  void give_back_unused(int gpu) {
    // A released buffer counts as unused only once its stream has done the work before the release.
    check(cudaDeviceSynchronize());
    for_each(gpu, [](cudaMemPool_t pool) { check(cudaMemPoolTrimTo(pool, 0)); });
  }

 private:
  void for_each(int gpu, const auto& visit) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [pool, its_gpu] : gpu_of_pool_) {
      if (its_gpu == gpu) visit(pool);
    }
  }

  std::mutex mutex_;
  std::map<cudaMemPool_t, int> gpu_of_pool_;
};

std::size_t free_bytes_now() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace

Queue::Queue(int gpu, std::size_t kept_bytes, std::optional<cudaStream_t> lent)
    : gpu_(gpu), borrowed_(lent.has_value()), stream_(lent.value_or(nullptr)) {
  if (!borrowed_) check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = gpu;
  check(cudaMemPoolCreate(&pool_, &properties));
  std::uint64_t threshold = kept_bytes;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold));
  Pools::all().add(pool_, gpu);
}

Queue::~Queue() {  // NOLINT(bugprone-exception-escape): the GPU has been made current before.
  Pools::all().remove(pool_);
  const GpuScope scope(gpu_);
  cudaStreamSynchronize(stream_);
  cudaMemPoolDestroy(pool_);
  if (!borrowed_) cudaStreamDestroy(stream_);
}

std::size_t Queue::claim_free_bytes() const {
  // Emptying the pools slows the window's next frame, so it is done only if it gains much.
  if (Pools::all().unused_bytes(gpu_) > free_bytes_now() / 8) Pools::all().give_back_unused(gpu_);
  return free_bytes_now();
}

void* Queue::allocate(std::size_t bytes) {
  const auto attempt = [&]() -> void* {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream_);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status);
    return memory;
  };
  if (void* memory = attempt(); memory != nullptr || bytes == 0) return memory;
  Pools::all().give_back_unused(gpu_);
  return attempt();
}

void Queue::release(void* memory) {
  const GpuScope scope(gpu_);
  cudaFreeAsync(memory, stream_);
}

}  // namespace rfiscope::cuda
