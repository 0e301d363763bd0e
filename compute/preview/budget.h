// Divides the memory limit of the GUI and of `render` among the parts of the preview.

#pragma once

#include "engine/memory_plan.h"

namespace rfiscope {

/// For each sample the preview holds the input, its amplitude, its residuals, a cached stage, a
/// stage's result, and the channels of the frame on the screen and of the next.
inline constexpr std::int64_t kPreviewBytes = 100;

class PreviewBudget {
 public:
  /// Also sets the back end's batch size to suit.
  PreviewBudget(Backend& backend, Memory memory);

  /// The largest output that a stage may make of one waterfall.
  std::int64_t canvas_bytes() const;
  /// Returns how much of a waterfall fits in memory; `with_siblings`, in all its polarisations.
  Shape shape_for(const WaterfallGroup& group, bool with_siblings) const;

 private:
  bool on_host_;
  std::int64_t device_bytes_;
  std::int64_t host_bytes_;
};

inline std::int64_t survey_bytes_within(std::int64_t limit) {
  return limit / 4;
}

}  // namespace rfiscope
