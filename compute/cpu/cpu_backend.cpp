#include "cpu/cpu_backend.h"

#include <omp.h>

#include <cstring>

#include "core/error.h"
#include "core/text.h"
#include "cpu/block_cache.h"
#include "cpu/jobs.h"
#include "cpu/strip.h"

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

/// Calls `visit(image, point)` for every sample, tile by tile, so that a gather stays in cache.
/// Each thread has its own copy of `visit`, which the stores that it makes cannot alias.
template <class Visit>
void for_each_sample(int images, Shape shape, Visit visit) {
  const cpu::Tiling tiles(shape, {32, 128});
#pragma omp parallel for schedule(guided) if (images * shape.samples() >= cpu::kWorthSharing)
  for (std::int64_t index = 0; index < tiles.per_image() * images; ++index) {
    const Visit own = visit;
    const int image = tiles.image_of(index);
    const auto [corner, tile] = tiles[index];
    for (int row = corner.row; row < corner.row + tile.rows; ++row) {
      for (int col = corner.col; col < corner.col + tile.cols; ++col) own(image, Point{row, col});
    }
  }
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const RowKernels& kernels) : Backend(kBatchBytes), kernels_(kernels) {}

  std::string name() const override { return "CPU"; }
  std::string hardware() const override {
    return fmt::format("{}, {}", count_of(omp_get_max_threads(), "thread"),
                       kernels_.instruction_set);
  }
  bool uses_host_memory() const override { return true; }
  void set_batch_bytes(std::int64_t bytes) override {
    Backend::set_batch_bytes(bytes);
    blocks_ = std::make_shared<cpu::BlockCache>(2 * bytes);
  }

  Buffer<std::byte> allocate_bytes(std::size_t bytes) override { return blocks_->take(bytes); }
  void fill(void* target, std::uint8_t byte, std::size_t bytes) override {
    std::memset(target, byte, bytes);
  }
  void copy_in(void* target, const void* host, std::size_t bytes) override {
    std::memcpy(target, host, bytes);
  }
  void copy_out(void* host, const void* source, std::size_t bytes) override {
    peek(host, source, bytes);
  }
  void peek(void* host, const void* source, std::size_t bytes) const override {
    std::memcpy(host, source, bytes);
  }
  void finish() override {}

  void run(const GatherJob& job) override { cpu::gather(kernels_, job); }
  void run(const ChannelsJob& job) override { cpu::channels(kernels_, job); }
  void run(const QuantileJob& job) override { cpu::quantile(kernels_, job, *this); }
  void run(const OutlierJob& job) override { cpu::flag_outliers(kernels_, job); }
  void count_marks(const Source& source, MarkCounts* counts) override {
    cpu::count_marks(source, counts);
  }

  void run(const WarpJob& job) override {
    const Planes& target = job.target;
    if (target.layout.complex) {
      for_each_sample(target.count, target.layout.shape,
                      [job](int image, Point p) { job.sample<2>(image, p); });
    } else {
      for_each_sample(target.count, target.layout.shape,
                      [job](int image, Point p) { job.sample<1>(image, p); });
    }
  }

  void run(const PasteJob& job) override {
    for_each_sample(job.count, job.reach,
                    [job](int index, Point p) { job.sample(job.placements[index], p); });
  }

  void run(const ShrinkJob& job) override {
    for_each_sample(1, job.grid.blocks, [job](int /*image*/, Point p) { job.sample(p); });
  }

 private:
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
