#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "cuda/jobs.h"

namespace rfiscope::cuda {

/// cuFFT's plans for lines that lie side by side. They are kept, since planning takes milliseconds.
class FourierPlans {
 public:
  /// All back ends share them: destroying a plan while its twin is at work makes cuFFT fault.
  static FourierPlans& shared();

  /// Complex to complex, whatever the job's kind, and unnormalised.
  void transform(const Context& context, const FourierJob& job, std::int64_t lines, void* input,
                 void* output);

 private:
  struct Plan {
    int handle = 0;
    std::size_t work_bytes = 0;
  };

  const Plan& plan_for(const FourierJob& job, std::int64_t lines);

  std::mutex mutex_;
  std::map<int, std::map<std::tuple<int, std::int64_t>, Plan>> plans_of_gpu_;
};

}  // namespace rfiscope::cuda
