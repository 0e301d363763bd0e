#pragma once

#include <map>

#include "engine/plan.h"
#include "preview/mosaic.h"
#include "preview/pyramid.h"
#include "preview/stage_cache.h"

namespace rfiscope {

/// A waterfall in host memory, with what says where it came from.
struct Waterfall {
  Image image;
  Group group;
  int pol = 0;  ///< Of a cube, the slice to show.
  Shape largest;
  std::string file;
  Shape whole;  ///< More than the image's if only a part was read.

  std::uint64_t identity = 0;

  /// "24-25 XX".
  std::string name() const;
};

/// Reads the first channels and times, as many as `shape` says.
Waterfall read_waterfall(Observation& observation, WaterfallId id, Shape shape,
                         const Progress& progress = ignore_progress);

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
  void load(const std::shared_ptr<const Waterfall>& waterfall);
  Frame pictures_of(const Subject& subject, const Progress& progress);
  void add_channels(Frame& frame, const Progress& progress);
  void add_augmentations(Frame& frame, const Progress& progress);
  std::vector<Flow> results_of(const Pipeline& pipeline, const Progress& progress);
  void require_room(const Frame& frame) const;
  Range limits_of(const Pane& pane);

  Backend& backend_;
  std::int64_t canvas_bytes_;
  std::shared_ptr<const Waterfall> waterfall_;
  std::optional<StageCache> stages_;
  Picture input_;
  Frame last_;
  std::vector<Pyramid> pyramids_;  ///< Of its panes.
  int limits_epoch_ = 0;
  std::map<std::string, Range> limits_;
};

}  // namespace rfiscope
