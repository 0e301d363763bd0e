// The interface to a processor (CPU or GPU): its memory, and the jobs that it runs.

#pragma once

#include <span>
#include <string>
#include <typeinfo>
#include <vector>

#include "core/batch.h"
#include "core/host_memory.h"
#include "core/image.h"

namespace rfiscope {

/// Refers to a job of any type, so that this header need not know the types. all_jobs.h lists them.
class AnyJob {
 public:
  template <class Job>
  explicit AnyJob(const Job* job) : type_(&typeid(Job)), job_(job) {}

  /// Returns null if the job is of another type.
  template <class Job>
  const Job* as() const {
    return *type_ == typeid(Job) ? static_cast<const Job*>(job_) : nullptr;
  }
  const char* type_name() const { return type_->name(); }

 private:
  const std::type_info* type_;
  const void* job_;
};

/// Jobs run in the order given, perhaps after the call returns. Only one thread at a time may
/// submit jobs, unless it `uses_host_memory`; any thread may release a buffer, or `peek`.
class Backend {
 public:
  explicit Backend(std::int64_t batch_bytes) : batch_bytes_(batch_bytes) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// "CUDA" or "CPU".
  virtual std::string name() const = 0;
  /// The GPU's name, or the CPU's threads and instruction set.
  virtual std::string hardware() const = 0;
  virtual bool uses_host_memory() const = 0;
  /// The device memory that was free when the back end started. The CPU reports no limit.
  virtual std::int64_t free_bytes() const { return INT64_MAX; }
  /// How large a batch should grow before it is split.
  std::int64_t batch_bytes() const { return batch_bytes_; }
  virtual void set_batch_bytes(std::int64_t bytes) { batch_bytes_ = bytes; }

  virtual Buffer<std::byte> allocate_bytes(std::size_t bytes) = 0;
  /// Allocates host memory that copies fastest. It pays only if the memory is used many times. Any
  /// thread may use the allocator.
  virtual HostAllocator transfer_allocator() const { return allocate_host; }
  virtual void fill(void* target, std::uint8_t byte, std::size_t bytes) = 0;
  virtual void copy(void* target, const void* source, std::size_t bytes) = 0;
  /// The host may reuse its memory at once, unless that is from `transfer_allocator`.
  virtual void copy_in(void* target, const void* host, std::size_t bytes) = 0;
  /// Waits for earlier jobs.
  virtual void copy_out(void* host, const void* source, std::size_t bytes) = 0;
  /// Reads a finished result without waiting for later jobs.
  virtual void peek(void* host, const void* source, std::size_t bytes) const = 0;
  virtual void finish() = 0;

  virtual void execute(AnyJob job) = 0;

  template <class Job>
  void run(const Job& job) {
    execute(AnyJob(&job));
  }

  template <class T>
  Buffer<T> allocate(std::int64_t count) {
    return std::reinterpret_pointer_cast<T>(allocate_bytes(count * sizeof(T)));
  }

  template <class T>
  Buffer<T> allocate_zeros(std::int64_t count) {
    Buffer<T> buffer = allocate<T>(count);
    fill(buffer.get(), 0, count * sizeof(T));
    return buffer;
  }

  /// Returns null for a null buffer.
  template <class T>
  Buffer<T> duplicate(const Buffer<T>& buffer, std::int64_t count) {
    if (!buffer) return nullptr;
    auto twin = allocate<T>(count);
    copy(twin.get(), buffer.get(), count * sizeof(T));
    return twin;
  }

  /// Returns null for an empty vector.
  template <class T>
  Buffer<T> upload(const std::vector<T>& elements) {
    if (elements.empty()) return nullptr;
    auto buffer = allocate<T>(std::ssize(elements));
    copy_in(buffer.get(), elements.data(), elements.size() * sizeof(T));
    return buffer;
  }

  template <class T>
  std::vector<T> download(const Buffer<T>& buffer, std::int64_t count) {
    std::vector<T> elements(count);
    copy_out(elements.data(), buffer.get(), count * sizeof(T));
    return elements;
  }

  /// Makes a finished result readable by the host: the CPU shares it, and a GPU copies it.
  template <class T>
  Buffer<T> on_host(const Buffer<T>& buffer, std::int64_t count) {
    if (uses_host_memory()) return buffer;
    const auto elements = std::make_shared<std::vector<T>>(download(buffer, count));
    return {elements, elements->data()};
  }

  Batch allocate_batch(const Layout& layout, int count);
  /// Allocates as many images as `source` has, with masks only if `source` has them.
  Batch allocate_like(const Batch& source, const Layout& layout);
  /// Makes an array in host memory usable by jobs: the CPU shares it, and a GPU copies it.
  template <class T>
  Buffer<T> adopt(const Buffer<T>& host, std::int64_t count) {
    if (!host || uses_host_memory()) return host;
    auto buffer = allocate<T>(count);
    copy_in(buffer.get(), host.get(), count * sizeof(T));
    return buffer;
  }
  Batch adopt(const Batch& host);
  /// The images must share a layout.
  Batch upload_batch(std::span<const Image> images);

 private:
  std::int64_t batch_bytes_;
};

}  // namespace rfiscope
