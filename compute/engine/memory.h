#pragma once

#include "engine/plan.h"

namespace rfiscope {

inline constexpr std::int64_t kMegabyte = 1'000'000;
/// What the readers need to keep track of each spectrum.
inline constexpr std::int64_t kBytesPerSpectrum = 160;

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

/// "select less with --time, --freq or --pol", less what would not help.
std::string how_to_select_less(const Group& group);

}  // namespace rfiscope
