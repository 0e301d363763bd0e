#include "cuda/fourier_plans.h"

#include <cufft.h>

#include "core/shared_library.h"
#include "cuda/gpus.h"

namespace rfiscope::cuda {
namespace {

constexpr std::size_t kMostPlans = 64;

/// The cuFFT of CUDA 12 and that of CUDA 13 serve either build, if the driver supports them. So the
/// one that PyTorch has brought along will do.
SharedLibrary find_cufft() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver >= 13'000) {
    if (SharedLibrary of_cuda_13("libcufft.so.12"); of_cuda_13.found()) return of_cuda_13;
  }
  return SharedLibrary("libcufft.so.11");
}

/// cuFFT is large and often absent, so it is loaded when it is first needed.
const SharedLibrary& cufft_library() {
  static const SharedLibrary library = find_cufft();
  return library;
}

struct Cufft {
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define RFISCOPE_LOADED(member, name) \
  decltype(name)* member = cufft_library().function<decltype(name)>(#name)
  RFISCOPE_LOADED(create, cufftCreate);
  RFISCOPE_LOADED(destroy, cufftDestroy);
  RFISCOPE_LOADED(set_auto_allocation, cufftSetAutoAllocation);
  RFISCOPE_LOADED(make_plan, cufftMakePlanMany64);
  RFISCOPE_LOADED(set_stream, cufftSetStream);
  RFISCOPE_LOADED(set_work_area, cufftSetWorkArea);
  RFISCOPE_LOADED(execute, cufftExecC2C);
#undef RFISCOPE_LOADED
  // NOLINTEND(bugprone-macro-parentheses)
};

const Cufft& cufft() {
  if (const auto obstacle = cufft_obstacle())
    throw GpuError(fmt::format("The GPU cannot compute this FFT, since {}", obstacle->cause));
  static const Cufft functions;
  return functions;
}

void require(cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED)
    throw Error("The GPU has no room for the FFT; select less data or use --device cpu.");
  throw GpuError(fmt::format("cuFFT failed (code {})", static_cast<int>(status)));
}

}  // namespace

FourierPlans& FourierPlans::shared() {
  static FourierPlans plans;
  return plans;
}

auto FourierPlans::plan_for(const FourierJob& job, std::int64_t lines) -> const Plan& {
  int gpu = 0;
  check(cudaGetDevice(&gpu));
  auto& plans = plans_of_gpu_[gpu];
  const std::tuple key{job.length, lines};
  if (const auto known = plans.find(key); known != plans.end()) return known->second;
  if (plans.size() >= kMostPlans) {
    check(cudaDeviceSynchronize());
    for (const auto& [old, plan] : plans) cufft().destroy(plan.handle);
    plans.clear();
  }
  Plan plan;
  require(cufft().create(&plan.handle));
  long long length = job.length;
  cufftResult status = cufft().set_auto_allocation(plan.handle, 0);
  if (status == CUFFT_SUCCESS) {
    status = cufft().make_plan(plan.handle, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C,
                               lines, &plan.work_bytes);
  }
  if (status != CUFFT_SUCCESS) cufft().destroy(plan.handle);
  require(status);
  // cuFFT fills the plan's tables in the default stream, for which our streams do not wait.
  check(cudaStreamSynchronize(nullptr));
  return plans[key] = plan;
}

void FourierPlans::transform(const Context& context, const FourierJob& job, std::int64_t lines,
                             void* input, void* output) {
  const std::scoped_lock lock(mutex_);
  const auto [handle, work_bytes] = plan_for(job, lines);
  require(cufft().set_stream(handle, context.stream));
  Buffer<std::byte> work;
  if (work_bytes > 0) {
    work = context.memory.allocate_bytes(work_bytes);
    require(cufft().set_work_area(handle, work.get()));
  }
  require(cufft().execute(handle, static_cast<cufftComplex*>(input),
                          static_cast<cufftComplex*>(output),
                          job.inverse ? CUFFT_INVERSE : CUFFT_FORWARD));
}

}  // namespace rfiscope::cuda

std::optional<rfiscope::GpuObstacle> rfiscope::cufft_obstacle() {
  if (cuda::cufft_library().found()) return std::nullopt;
  return GpuObstacle{"NVIDIA's cuFFT is not installed (PyPI has it as nvidia-cufft-cu12)", true};
}
