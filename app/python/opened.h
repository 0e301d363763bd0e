// An observation that Python has opened.

#pragma once

#include <mutex>

#include "app/python/described.h"

namespace rfiscope::python {

struct Opened {
  Opened(const Input& input, const std::optional<Path>& named_edits);

  Observation observation;
  std::vector<std::string> warnings;
  std::shared_ptr<ObservationState> shared;
  std::mutex reading;
};

/// Its capsule holds a `std::shared_ptr<Opened>`.
inline constexpr auto kObservation = "rfiscope.observation";

}  // namespace rfiscope::python
