#include "cpu/cpu_backend.h"

#include <cstring>

#include "core/error.h"
#include "core/text.h"
#include "core/threads.h"
#include "cpu/block_cache.h"
#include "cpu/jobs.h"

namespace rfiscope {
namespace {

using cpu::RowKernels;

std::vector<const RowKernels*> usable_kernels() {
  std::vector<const RowKernels*> usable;
#ifdef __x86_64__
  if (__builtin_cpu_supports("x86-64-v4")) usable.push_back(&cpu::kAvx512Kernels);
  if (__builtin_cpu_supports("x86-64-v3")) usable.push_back(&cpu::kAvx2Kernels);
#endif
  usable.push_back(&cpu::kBaselineKernels);
  return usable;
}

/// Calls `work(first, count)` for stretches of some bytes, on all threads if they are many.
template <class Work>
void in_shares(std::size_t bytes, const Work& work) {
  constexpr std::size_t kShare = 1 << 18;
  for_each_task(
      static_cast<std::int64_t>(divide_up(bytes, kShare)), bytes > 2 * kShare,
      [&](std::size_t share) { work(share * kShare, std::min(kShare, bytes - share * kShare)); });
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const RowKernels& kernels) : Backend(kBatchBytes), kernels_(kernels) {}

  std::string name() const override { return "CPU"; }
  std::string hardware() const override {
    return fmt::format("{}, {}", count_of(thread_count(), "thread"), kernels_.instruction_set);
  }
  bool uses_host_memory() const override { return true; }
  void set_batch_bytes(std::int64_t bytes) override {
    Backend::set_batch_bytes(bytes);
    blocks_ = std::make_shared<cpu::BlockCache>(2 * bytes);
  }

  Buffer<std::byte> allocate_bytes(std::size_t bytes) override { return blocks_->take(bytes); }
  void fill(void* target, std::uint8_t byte, std::size_t bytes) override {
    in_shares(bytes, [&](std::size_t first, std::size_t count) {
      std::memset(static_cast<std::byte*>(target) + first, byte, count);
    });
  }
  void copy(void* target, const void* source, std::size_t bytes) override {
    std::memcpy(target, source, bytes);
  }
  void copy_in(void* target, const void* host, std::size_t bytes) override {
    copy(target, host, bytes);
  }
  void copy_out(void* host, const void* source, std::size_t bytes) override {
    peek(host, source, bytes);
  }
  void peek(void* host, const void* source, std::size_t bytes) const override {
    std::memcpy(host, source, bytes);
  }
  void finish() override {}

  void execute(AnyJob job) override {
    if (!KernelJobs::visit(job, [this](const auto& typed) { this->dispatch(typed); }))
      cpu::run_grid_job(job);
  }

 private:
  void dispatch(const GatherJob& job) { cpu::gather(kernels_, job); }
  void dispatch(const ChannelsJob& job) {
    if (job.unknown_levels != nullptr) dispatch(job.level_job());
    cpu::channels(kernels_, job);
    split_masks(*this, job.target, job.valid);
  }
  void dispatch(const WarpedChannelsJob& job) { job.run_in_two_steps(*this); }
  void dispatch(const QuantileJob& job) { cpu::quantile(kernels_, job, *this); }
  void dispatch(const OutlierJob& job) { cpu::flag_outliers(kernels_, job); }
  void dispatch(const FourierJob& job) { cpu::run(job, *this); }
  void dispatch(const SumThresholdJob& job) { cpu::run(job, *this); }
  static void dispatch(const auto& job) { cpu::run(job); }

  static constexpr std::int64_t kBatchBytes = std::int64_t{256} << 20U;

  const RowKernels& kernels_;
  std::shared_ptr<cpu::BlockCache> blocks_ = std::make_shared<cpu::BlockCache>(2 * kBatchBytes);
};

}  // namespace

std::vector<std::string> cpu_instruction_sets() {
  std::vector<std::string> names;
  for (const RowKernels* kernels : usable_kernels()) names.emplace_back(kernels->instruction_set);
  return names;
}

std::unique_ptr<Backend> make_cpu_backend(const std::string& instruction_set) {
  for (const RowKernels* kernels : usable_kernels()) {
    if (instruction_set.empty() || instruction_set == kernels->instruction_set) {
      return std::make_unique<CpuBackend>(*kernels);
    }
  }
  throw Error("This processor has no {}; it has {}.", instruction_set,
              list_of(cpu_instruction_sets(), "and"));
}

}  // namespace rfiscope
