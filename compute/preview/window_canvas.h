// Puts the pictures of a baseline's spectral windows on one canvas, with a common time axis.

#pragma once

#include "preview/frame.h"

namespace rfiscope {

/// The windows follow each other without the gaps between them, which could be far wider than they
/// are. Times that a window lacks are invalid.
class WindowCanvas {
 public:
  /// If the canvas would exceed `most_samples`, each column has the greatest of several times.
  WindowCanvas(std::span<const WaterfallGroup> groups, std::span<const WaterfallId> windows,
               std::int64_t most_samples);

  /// Adds the picture of `group`, which is the `window`th window or a tile of it.
  void add(Backend& backend, const Picture& picture, int window, const WaterfallGroup& group);

  /// Gives `picture` the canvas as its data, with labels if it showed labels before.
  void fill(Picture& picture, Backend& backend) const;

  const JoinedWindows& joined() const { return joined_; }

 private:
  JoinedWindows joined_;
  int times_per_column_ = 1;
  Image image_;
};

}  // namespace rfiscope
