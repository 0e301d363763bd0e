#include "cuda/fourier_plans.h"

#include <cufft.h>

#include "core/error.h"

namespace rfiscope::cuda {
namespace {

constexpr std::size_t kMostPlans = 64;

void require(cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  throw Error("cuFFT failed ({}); select less data or use --device cpu.",
              status == CUFFT_ALLOC_FAILED ? "out of memory"
                                           : fmt::format("code {}", static_cast<int>(status)));
}

}  // namespace

void FourierPlans::clear() {
  for (const auto& [key, plan] : plans_) cufftDestroy(plan.handle);
  plans_.clear();
}

auto FourierPlans::plan_for(const Context& context, const FourierJob& job, std::int64_t lines)
    -> const Plan& {
  const std::tuple key{job.length, lines};
  if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
  if (plans_.size() >= kMostPlans) {
    context.memory.finish();
    clear();
  }
  Plan plan;
  require(cufftCreate(&plan.handle));
  long long length = job.length;
  cufftResult status = cufftSetAutoAllocation(plan.handle, 0);
  if (status == CUFFT_SUCCESS) {
    status = cufftMakePlanMany64(plan.handle, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C,
                                 lines, &plan.work_bytes);
  }
  if (status == CUFFT_SUCCESS) status = cufftSetStream(plan.handle, context.stream);
  if (status != CUFFT_SUCCESS) cufftDestroy(plan.handle);
  require(status);
  return plans_[key] = plan;
}

void FourierPlans::transform(const Context& context, const FourierJob& job, std::int64_t lines,
                             void* input, void* output) {
  const auto [handle, work_bytes] = plan_for(context, job, lines);
  Buffer<std::byte> work;
  if (work_bytes > 0) {
    work = context.memory.allocate_bytes(work_bytes);
    require(cufftSetWorkArea(handle, work.get()));
  }
  require(cufftExecC2C(handle, static_cast<cufftComplex*>(input),
                       static_cast<cufftComplex*>(output),
                       job.inverse ? CUFFT_INVERSE : CUFFT_FORWARD));
}

}  // namespace rfiscope::cuda
