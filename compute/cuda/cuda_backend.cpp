#include "cuda/cuda_backend.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "core/threads.h"
#include "cuda/gpu_scope.h"
#include "cuda/gpus.h"
#include "cuda/jobs.h"
#include "cuda/queue.h"

namespace rfiscope {

void cuda::check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, so that the next launch does not report it.
  if (status == cudaErrorMemoryAllocation)
    throw Error("The GPU is out of memory; select less data or use --device cpu.");
  throw GpuError(fmt::format("CUDA failed ({})", cudaGetErrorString(status)));
}

namespace {

using cuda::check;
using cuda::GpuScope;

/// The shared memory that a block may ask for. The variable lets tests stand in for a smaller card.
int shared_bytes_of(const cudaDeviceProp& device) {
  const auto own = static_cast<std::int64_t>(device.sharedMemPerBlockOptin);
  const char* cap = std::getenv("RFISCOPE_TEST_SHARED_BYTES");
  return static_cast<int>(cap != nullptr ? parse_whole(cap, own).value_or(own) : own);
}

/// Returns host memory that the GPU copies by itself, six times as fast as the driver does for it.
/// cudaHostAlloc would take three times as long, since it has neither threads nor huge pages.
Buffer<std::byte> allocate_locked(int gpu, std::size_t bytes) {
  Buffer<std::byte> memory = allocate_host(bytes);
  if (bytes < kLargeBlock) return memory;
  for_each_task(static_cast<std::int64_t>(bytes / kLargeBlock), true,
                [&](std::size_t block) { memory.get()[block * kLargeBlock] = {}; });
  const GpuScope scope(gpu);
  if (cudaHostRegister(memory.get(), bytes, cudaHostRegisterDefault) != cudaSuccess) {
    cudaGetLastError();
    return memory;  // It still works, more slowly.
  }
  return {memory.get(), [gpu, memory](std::byte* start) {
            const GpuScope again(gpu);
            cudaHostUnregister(start);
          }};
}

/// Each call makes the GPU current, so that the back end works from any thread.
class CudaBackend final : public Backend {
 public:
  // On a borrowed stream the pool keeps little memory, since the caller needs it for training.
  CudaBackend(int gpu, const cudaDeviceProp& device, std::optional<cudaStream_t> lent)
      : Backend(std::int64_t{4} << 30U),
        device_(device),
        shared_bytes_(shared_bytes_of(device)),
        queue_(std::make_shared<cuda::Queue>(gpu, device.totalGlobalMem / (lent ? 32 : 2), lent)),
        free_bytes_(static_cast<std::int64_t>(queue_->claim_free_bytes())) {
    Backend::set_batch_bytes(std::min(free_bytes_ / 16, batch_bytes()));
  }

  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  std::string name() const override { return "CUDA"; }
  std::string hardware() const override { return device_.name; }
  bool uses_host_memory() const override { return false; }
  std::int64_t free_bytes() const override { return free_bytes_; }

  Buffer<std::byte> allocate_bytes(std::size_t bytes) override {
    const GpuScope scope(gpu());
    void* memory = queue_->allocate(bytes);
    if (memory == nullptr && bytes > 0)
      throw Error("The GPU has no room for {} more; select less data or use --device cpu.",
                  size_in_words(static_cast<double>(bytes)));
    // Buffers share the queue, so that they may outlive the back end.
    return {static_cast<std::byte*>(memory),
            [queue = queue_](std::byte* block) { queue->release(block); }};
  }

  HostAllocator transfer_allocator() const override {
    return std::bind_front(allocate_locked, gpu());
  }

  void fill(void* target, std::uint8_t byte, std::size_t bytes) override {
    const GpuScope scope(gpu());
    check(cudaMemsetAsync(target, byte, bytes, stream()));
  }
  void copy(void* target, const void* source, std::size_t bytes) override {
    start_copy(target, source, bytes, cudaMemcpyDeviceToDevice);
  }
  void copy_in(void* target, const void* host, std::size_t bytes) override {
    start_copy(target, host, bytes, cudaMemcpyHostToDevice);
  }
  void copy_out(void* host, const void* source, std::size_t bytes) override {
    start_copy(host, source, bytes, cudaMemcpyDeviceToHost);
    finish();
  }
  void peek(void* host, const void* source, std::size_t bytes) const override {
    const GpuScope scope(gpu());
    check(cudaMemcpy(host, source, bytes, cudaMemcpyDeviceToHost));
  }
  void finish() override {
    const GpuScope scope(gpu());
    check(cudaStreamSynchronize(stream()));
  }

  void execute(AnyJob job) override {
    const GpuScope scope(gpu());
    const cuda::Context context{*this, stream(), device_.multiProcessorCount, shared_bytes_,
                                allowed_bytes_};
    if (!KernelJobs::visit(job, [&](const auto& typed) { cuda::launch(context, typed); }))
      cuda::launch_grid_job(context, job);
  }

 private:
  int gpu() const { return queue_->gpu(); }
  cudaStream_t stream() const { return queue_->stream(); }

  void start_copy(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind) {
    const GpuScope scope(gpu());
    check(cudaMemcpyAsync(target, source, bytes, kind, stream()));
  }

  cudaDeviceProp device_;
  int shared_bytes_;
  std::map<const void*, int> allowed_bytes_;
  std::shared_ptr<cuda::Queue> queue_;
  std::int64_t free_bytes_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(int gpu, std::optional<void*> stream) {
  if (const auto obstacle = gpu_obstacle(gpu))
    throw Error("CUDA cannot be used here ({}); use --device cpu.", obstacle->cause);
  int gpus = 0;
  check(cudaGetDeviceCount(&gpus));
  gpu %= gpus;
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, gpu));
  const GpuScope scope(gpu);
  return std::make_unique<CudaBackend>(
      gpu, device, stream ? std::optional(static_cast<cudaStream_t>(*stream)) : std::nullopt);
}

}  // namespace rfiscope
