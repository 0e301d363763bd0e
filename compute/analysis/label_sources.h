// Counts the labels that are not RFI: those on zeros, and on dead (wholly labelled) waterfalls.

#pragma once

#include <array>
#include <optional>

#include "core/pipeline.h"
#include "primitives/backend.h"

namespace rfiscope {

class LabelSources {
 public:
  void add(Backend& backend, const Batch& waterfalls);

  /// Warns if most labels are not RFI and the pipeline keeps them.
  std::optional<std::string> warning(const Pipeline& pipeline) const;
  /// Adds the stages that the warning recommends.
  static void add_blanking(Pipeline& pipeline);

 private:
  std::array<std::array<std::int64_t, 2>, 2> counts_{};  ///< Indexed by [is dead][is zero].
};

}  // namespace rfiscope
