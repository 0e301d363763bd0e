// Makes the Patches page, with the images that an export would give: every overlap, view and copy.

#pragma once

#include "preview/preview_runner.h"

namespace rfiscope {

/// Returns the chosen plane of an image, or the RGB composite, with its labels.
Picture gallery_picture(const Frame& frame, std::span<const Picture> planes, Backend& backend);
Picture thumbnail_picture(const Frame& frame, std::vector<Picture> planes, const Batch& image,
                          const Thumbnail& thumbnail, Backend& backend);

class Gallery {
 public:
  void add_to(Frame& frame, PreviewRunner& runner, const Progress& progress);

 private:
  void list(const Frame& frame, Backend& backend, const Progress& progress);
  void fetch(const Frame& frame, PreviewRunner& runner, std::span<const Thumbnail> wanted,
             const Progress& progress);

  FrameSubject listed_;  ///< The waterfall, edits and pipeline that `thumbnails_` were listed for.
  std::vector<Thumbnail> thumbnails_;
  std::map<int, Batch> images_;  ///< The visible thumbnails' images, by thumbnail index.
};

}  // namespace rfiscope
