// The mean spectrum and the mean time series of the part of a picture that is in view.

#pragma once

#include "preview/picture.h"

namespace rfiscope {

/// One mean for every `step` rows or columns, in the picture's displayed units. NaN without data.
struct Profile {
  Span span;
  int step = 1;
  std::vector<float> all;        ///< Averaged across the view.
  std::vector<float> clean;      ///< The same without the labelled samples.
  std::vector<float> at_cursor;  ///< Empty without a cursor.
};

struct Profiles {
  int pane = 0;
  Profile spectrum;
  Profile time;
};

/// Caches the means, so that they are not recomputed when only the cursor moves.
class Profiler {
 public:
  Profiles of(Backend& backend, const Picture& picture, const Viewport& viewport,
              std::optional<Point> cursor);

 private:
  Profiles of_blocks(Backend& backend, const Picture& picture, const Viewport& viewport,
                     std::optional<Point> cursor);

  Picture picture_;
  Profiles means_;
};

}  // namespace rfiscope
