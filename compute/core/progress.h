#pragma once

#include <functional>

namespace rfiscope {

/// Hears what share of a long job is done, and stops the job by throwing Cancelled.
using Progress = std::function<void(double share)>;

inline void ignore_progress(double /*share*/) {}

/// For a step that takes a job from one share to another. `whole` must outlive it.
inline Progress part_of(const Progress& whole, double from, double to) {
  return [&whole, from, to](double share) { whole(from + share * (to - from)); };
}

}  // namespace rfiscope
