#pragma once

#include "preview/frame.h"

namespace rfiscope {

/// Makes the Overview page, for the window of the frame's waterfall.
class Overview {
 public:
  static constexpr auto kPrefix = "overview: ";  ///< Of its pictures' quantities.

  /// Without a survey there are no pictures.
  void add_to(Frame& frame, Backend& backend, const Progress& progress);

 private:
  std::shared_ptr<const Findings> findings_;
  std::optional<double> limit_;
};

}  // namespace rfiscope
