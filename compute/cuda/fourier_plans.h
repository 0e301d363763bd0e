#pragma once

#include <map>
#include <tuple>

#include "cuda/jobs.h"

namespace rfiscope::cuda {

/// cuFFT's plans for lines that lie side by side. They are kept, since planning takes milliseconds.
class FourierPlans {
 public:
  FourierPlans() = default;
  FourierPlans(const FourierPlans&) = delete;
  FourierPlans& operator=(const FourierPlans&) = delete;
  ~FourierPlans() { clear(); }

  /// Complex to complex, whatever the job's kind, and unnormalised.
  void transform(const Context& context, const FourierJob& job, std::int64_t lines, void* input,
                 void* output);

 private:
  struct Plan {
    int handle = 0;
    std::size_t work_bytes = 0;
  };

  const Plan& plan_for(const Context& context, const FourierJob& job, std::int64_t lines);
  void clear();

  std::map<std::tuple<int, std::int64_t>, Plan> plans_;
};

}  // namespace rfiscope::cuda
