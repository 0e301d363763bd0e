#include "cpu/fftw_plan.h"

#include <dlfcn.h>
#include <fftw3.h>

#include <mutex>

namespace rfiscope::cpu {
namespace {

/// FFTW's planner is not thread-safe.
constinit std::mutex planner;

/// PyTorch loads MKL, whose imitation of FFTW would then receive our calls if we made them by name.
/// So they are looked up in the libraries that we link. FFTW's shorter ways to make a plan are
/// avoided, since they call these functions by name.
struct Fftw {
  template <class Function>
  static Function* linked(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  }
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define RFISCOPE_LINKED(name) \
  decltype(fftwf_##name)* name = linked<decltype(fftwf_##name)>("fftwf_" #name)
  RFISCOPE_LINKED(plan_many_dft);
  RFISCOPE_LINKED(plan_many_dft_r2c);
  RFISCOPE_LINKED(plan_many_dft_c2r);
  RFISCOPE_LINKED(execute_dft);
  RFISCOPE_LINKED(execute_dft_r2c);
  RFISCOPE_LINKED(execute_dft_c2r);
  RFISCOPE_LINKED(destroy_plan);
#undef RFISCOPE_LINKED
  // NOLINTEND(bugprone-macro-parentheses)
};

const Fftw& fftw() {
  static const Fftw functions;
  return functions;
}

fftwf_complex* as_complex(float* values) {
  return reinterpret_cast<fftwf_complex*>(values);
}

fftwf_plan make_plan(FourierKind kind, int length, bool inverse, float* in, float* out) {
  // Measuring could choose another algorithm on each run, and so change the rounding.
  constexpr unsigned kFlags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
  const auto plan_one_line = [&](auto planner_of_kind, auto* from, auto* to, auto... options) {
    const std::scoped_lock lock(planner);
    return planner_of_kind(1, &length, 1, from, nullptr, 1, 1, to, nullptr, 1, 1, options...);
  };
  if (kind == FourierKind::r2c)
    return plan_one_line(fftw().plan_many_dft_r2c, in, as_complex(out), kFlags);
  if (kind == FourierKind::c2r)
    return plan_one_line(fftw().plan_many_dft_c2r, as_complex(in), out, kFlags);
  return plan_one_line(fftw().plan_many_dft, as_complex(in), as_complex(out),
                       inverse ? FFTW_BACKWARD : FFTW_FORWARD, kFlags);
}

void destroy(fftwf_plan plan) {
  const std::scoped_lock lock(planner);
  fftw().destroy_plan(plan);
}

}  // namespace

FftwPlan::FftwPlan(FourierKind kind, int length, bool inverse, float* in, float* out)
    : kind_(kind), plan_(make_plan(kind, length, inverse, in, out), destroy) {}

void FftwPlan::transform(float* in, float* out) const {
  if (kind_ == FourierKind::c2c) fftw().execute_dft(plan_.get(), as_complex(in), as_complex(out));
  if (kind_ == FourierKind::r2c) fftw().execute_dft_r2c(plan_.get(), in, as_complex(out));
  if (kind_ == FourierKind::c2r) fftw().execute_dft_c2r(plan_.get(), as_complex(in), out);
}

}  // namespace rfiscope::cpu
