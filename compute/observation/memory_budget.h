// The `--memory` option, and how reading an observation spends it.

#pragma once

#include <string>

#include "observation/waterfall_group.h"

namespace rfiscope {

inline constexpr std::int64_t kMegabyte = 1'000'000;
inline constexpr std::int64_t kDefaultMemory = 2000 * kMegabyte;
/// The readers' bookkeeping for each spectrum.
inline constexpr std::int64_t kBytesPerSpectrum = 160;

/// The `--memory` limit in bytes, and how much of it is left for the job.
struct Memory {
  std::int64_t limit = kDefaultMemory;
  std::int64_t left = limit;

  /// Subtracts what the process already holds: libraries, the files' index and the GPU driver.
  static Memory within(std::int64_t limit);

  std::int64_t batch_bytes() const;
  /// The memory reserved for a pipeline's batches, their results and the libraries.
  std::int64_t reserve_bytes() const;
};

/// Parses "2GB", "500 MB" or "1.5GiB". Throws a UsageError.
std::int64_t parse_memory(const std::string& text);

/// An observation is read in passes, each of as many waterfalls as fit, and handed on in batches.
struct PassSizes {
  std::int64_t pass_bytes = INT64_MAX;
  std::int64_t batch_bytes = INT64_MAX;
  bool with_weights = false;  ///< Whether the files' weights are read too, within `pass_bytes`.
  bool in_tiles = false;      ///< Whether large waterfalls are to be cut into tiles.

  /// Reserves `working_bytes` for the largest group's batch and its results.
  static PassSizes within(Memory memory, std::int64_t working_bytes = 0);
};

std::int64_t bytes_in_pass(const WaterfallGroup& group);

/// Returns "select less with --time, --freq or --pol", omitting options that would not help.
std::string how_to_select_less(const WaterfallGroup& group);

}  // namespace rfiscope
