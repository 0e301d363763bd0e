// Makes the Overview page, for the spectral window that the frame's waterfall belongs to.

#pragma once

#include "preview/frame.h"

namespace rfiscope {

class Overview {
 public:
  static constexpr auto kPrefix = "overview: ";  ///< Starts each picture's `quantity`.

  /// Adds nothing if the subject has no survey.
  void add_to(Frame& frame, Backend& backend);

  /// Returns the baseline at a cell, if the picture is a matrix of antennas and has one there.
  static std::optional<BaselineSums> baseline_at(const Frame& frame, const Picture& picture,
                                                 Point cell);

 private:
  std::shared_ptr<const Findings> findings_;
  std::optional<double> limit_;
};

}  // namespace rfiscope
