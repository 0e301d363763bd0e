// The preview's entry point: makes a frame for each request, redoing only what has changed.

#pragma once

#include "preview/dataset_gallery.h"
#include "preview/gallery.h"
#include "preview/inspect_page.h"
#include "preview/network_page.h"
#include "preview/overview.h"
#include "preview/pyramid.h"
#include "preview/tiled_view.h"

namespace rfiscope {

class Previewer {
 public:
  /// `canvas_bytes` limits what a stage may make of a waterfall.
  explicit Previewer(Backend& backend, std::int64_t canvas_bytes = INT64_MAX)
      : backend_(backend), canvas_bytes_(canvas_bytes), runner_(backend, canvas_bytes) {}

  /// A large waterfall takes many calls: ask again while the frame's `share_drawn` is below 1.
  Frame frame(const FrameRequest& request, const Progress& progress = ignore_progress);

 private:
  Frame pictures_of(const FrameSubject& subject, PreviewRunner& runner, const Progress& progress);
  void make_panes(const FrameRequest& request);
  Pane pane_of(const Picture& picture, const FrameRequest& request, std::vector<Pyramid>& used);
  Range limits_of(const Pane& pane, Display::Cut cut);

  Backend& backend_;
  std::int64_t canvas_bytes_;
  PreviewRunner runner_;
  std::optional<PreviewRunner> pinned_runner_;
  std::optional<TiledView> tiled_;
  Gallery gallery_;
  DatasetGallery dataset_gallery_;
  Overview overview_;
  InspectPage inspect_page_;
  NetworkPage network_page_;
  Profiler profiler_;
  Frame pictures_;
  FrameRequest request_;  ///< The request that `panes_` were made for.
  std::vector<Pane> panes_;
  std::vector<Pyramid> pyramids_;
  std::map<std::string, Range> limits_;
};

}  // namespace rfiscope
