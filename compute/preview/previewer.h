#pragma once

#include <map>

#include "engine/plan.h"
#include "engine/score.h"
#include "preview/mosaic.h"
#include "preview/pyramid.h"
#include "preview/stage_cache.h"
#include "preview/waterfall.h"

namespace rfiscope {

enum class Page : std::uint8_t {
  channels,       ///< The input, then each plane of the result.
  augmentations,  ///< For each plane and then the labels, the four views of one patch.
};

/// All that decides the pictures' values.
struct Subject {
  std::shared_ptr<const Waterfall> waterfall;
  Pipeline pipeline;
  Page page = Page::channels;
  std::optional<Point> focus;  ///< A sample of the chosen patch.
  std::shared_ptr<const Edits> edits;
  bool judged = true;  ///< Whether hits, misses and false flags are shown where there is a score.

  bool operator==(const Subject&) const = default;
};

struct FrameRequest {
  Subject subject;
  Viewport viewport;
  Shape pixels{512, 512};              ///< Of a pane, along the pictures' rows and columns.
  int limits_epoch = 0;                ///< Display limits are found afresh when this changes.
  std::optional<Shrinking> shrinking;  ///< By default the maximum, unless that would saturate.

  bool operator==(const FrameRequest&) const = default;
};

struct Pane {
  Picture picture;
  Shrinking shrinking = Shrinking::maximum;
  Raster raster;
  Range limits;
};

/// What the window or a rendered figure shows.
struct Frame {
  Subject subject;
  Plan plan;
  std::vector<Pane> panes;
  std::vector<Footprint> patches;
  Shape canvas;            ///< That the patches lie on.
  bool one_patch = false;  ///< Whether the panes show only the chosen one, for want of memory.
  std::optional<Score> score;
  double compute_ms = 0;

  /// The one that shows the focus, or else the first.
  std::optional<int> chosen_patch() const;
};

/// Makes frames with the engine that exports, redoing only what a request changes.
class Previewer {
 public:
  /// No stage may make more than `canvas_bytes` of a waterfall.
  explicit Previewer(Backend& backend, std::int64_t canvas_bytes = INT64_MAX)
      : backend_(backend), canvas_bytes_(canvas_bytes) {}

  Frame frame(const FrameRequest& request, const Progress& progress = ignore_progress);

 private:
  /// What decides the flow that enters the pipeline.
  struct Start {
    std::shared_ptr<const Waterfall> waterfall;
    std::shared_ptr<const Edits> edits;
    int shared_stages = 0;
    bool scored = false;

    bool operator==(const Start&) const = default;
  };

  void load(const Start& start);
  void add_input(Frame& frame, const Batch& result);
  std::vector<Flow> chosen_images(Frame& frame, const Pipeline& pipeline, const Progress& progress);
  Frame pictures_of(const Subject& subject, const Progress& progress);
  void add_channels(Frame& frame, const Progress& progress);
  void add_augmentations(Frame& frame, const Progress& progress);
  std::vector<Flow> results_of(const Pipeline& pipeline, const Progress& progress);
  std::optional<int> oversized_stage(const Frame& frame) const;
  Range limits_of(const Pane& pane);

  Backend& backend_;
  std::int64_t canvas_bytes_;
  Start start_;
  std::optional<StageCache> stages_;
  Picture input_;
  Frame last_;
  std::vector<Pyramid> pyramids_;  ///< Of its panes.
  int limits_epoch_ = 0;
  std::map<std::string, Range> limits_;
};

}  // namespace rfiscope
