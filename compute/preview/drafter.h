// Quick pictures of a small part of the waterfall, to show while a whole frame would take too long.

#pragma once

#include "preview/previewer.h"

namespace rfiscope {

/// A frame that was computed from a part of the waterfall alone. A median or a fit is thus the
/// part's own, and can differ a little from that of the whole.
struct Draft {
  Frame frame;
  Viewport part;  ///< Where the part lies in the waterfall.

  /// Returns the pane that stands for part of one of `whole`'s, or null.
  const Pane* pane_for(const Frame& whole, int index) const;
  /// Returns where that pane lies in the whole picture: at `part`, except along a
  /// Fourier-transformed axis, of which it is a coarser version.
  Viewport place_of(const Pane& pane) const;
};

/// Works on the CPU, since a GPU makes whole frames in time.
class Drafter {
 public:
  Drafter();

  /// Whether a draft is possible for the subject's page, and much smaller than its waterfall.
  static bool suits(const FrameSubject& subject);

  /// Drafts the middle of the view. It is quick once it has read that part and run on it.
  Draft draft(FrameRequest request, const Progress& progress);

 private:
  std::unique_ptr<Backend> backend_;
  Previewer previewer_;
  OwnObservation observation_;
  std::weak_ptr<const Waterfall> whole_;
  Region region_;
  std::shared_ptr<const Waterfall> part_;
};

}  // namespace rfiscope
