// Makes the Overview page, for the spectral window that the frame's waterfall belongs to.

#pragma once

#include "preview/frame.h"

namespace rfiscope {

class Overview {
 public:
  static constexpr auto kPrefix = "overview: ";  ///< Starts each picture's `quantity`.

  /// Adds nothing if the subject has no survey.
  void add_to(Frame& frame, Backend& backend);

 private:
  std::shared_ptr<const Findings> findings_;
  std::optional<double> limit_;
};

}  // namespace rfiscope
