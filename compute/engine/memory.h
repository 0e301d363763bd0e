#pragma once

#include "engine/plan.h"

namespace rfiscope {

/// What `--memory` allows, and how much of it is left for the job at hand.
struct Memory {
  std::int64_t limit = kDefaultMemory;
  std::int64_t left = limit;

  /// Less what the process holds already: its libraries, the files' index and the GPU's driver.
  static Memory within(std::int64_t limit);
};

/// From "2GB", "500 MB" or "1.5GiB". Throws a UsageError.
std::int64_t parse_memory(const std::string& text);

/// How a pass over an observation spends its memory.
struct PassSizes {
  std::int64_t pass_bytes;   ///< Of the waterfalls read at once.
  std::int64_t batch_bytes;  ///< Of those handed on at once.

  /// Leaves `working_bytes` for the largest group's batch and what is made of it.
  static PassSizes within(Memory memory, std::int64_t working_bytes = 0);
};

/// What a group takes of a pass.
std::int64_t bytes_in_pass(const Group& group);

/// Also sets the back end's batches to suit. Throws an Error that says how to select less, if a
/// group cannot be read and put through the pipeline within the memory or the GPU's.
/// `images_held` counts the copies of a finished image that the job keeps on the host.
PassSizes plan_memory(const Observation& observation, const Pipeline& pipeline, Backend& backend,
                      Memory memory, int images_held = 0);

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

/// "select less with --time, --freq or --pol", less what would not help.
std::string how_to_select_less(const Group& group);

}  // namespace rfiscope
