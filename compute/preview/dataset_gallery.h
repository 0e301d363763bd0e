// Makes the Patches page for an exported dataset: the chosen image large, and a page of thumbnails.

#pragma once

#include "preview/frame.h"

namespace rfiscope {

class DatasetGallery {
 public:
  Frame frame_of(const FrameSubject& subject, Backend& backend, const Progress& progress);

 private:
  void list(const std::shared_ptr<const Dataset>& dataset, Backend& backend,
            const Progress& progress);

  std::shared_ptr<const Dataset> dataset_;
  std::vector<Origin> origins_;
  std::vector<Batch> sample_;  ///< Gives the colour limits of each plane.
  std::vector<Thumbnail>
      thumbnails_;  ///< A thumbnail's `labelled` is NaN until its labels are read.
};

}  // namespace rfiscope
