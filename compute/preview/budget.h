#pragma once

#include "engine/memory.h"

// How the window and render spend their memory.

namespace rfiscope {

/// Sets the back end's batches to suit, and returns what is then left for waterfalls.
Memory prepare_preview(Backend& backend, std::int64_t limit);
/// What the overview takes of the limit.
inline std::int64_t survey_bytes_within(std::int64_t limit) {
  return limit / 4;
}

/// The most that a stage may make of a waterfall in the preview.
std::int64_t canvas_bytes_within(const Backend& backend, Memory memory);
/// The shape of as much of a waterfall as the preview can hold, with its neighbours.
Shape previewable_shape(const Group& group, const Backend& backend, Memory memory,
                        bool with_siblings);

}  // namespace rfiscope
