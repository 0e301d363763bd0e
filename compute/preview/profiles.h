#pragma once

#include "preview/picture.h"

namespace rfiscope {

/// Means as a picture shows them, one for every `step` of some rows or columns. NaN without data.
struct Profile {
  Span span;
  int step = 1;
  std::vector<float> all;        ///< Over the view.
  std::vector<float> clean;      ///< The same without the labelled samples.
  std::vector<float> at_cursor;  ///< Empty without a cursor.
};

struct Profiles {
  int pane = 0;
  Profile spectrum;
  Profile time;
};

/// Keeps the means over the view while only the cursor moves.
class Profiler {
 public:
  Profiles of(Backend& backend, const Picture& picture, const Viewport& viewport,
              std::optional<Point> cursor);

 private:
  Picture picture_;
  Profiles means_;
};

}  // namespace rfiscope
