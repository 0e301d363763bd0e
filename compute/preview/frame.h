// A request for the preview's pictures, and the frame that answers it, for the GUI and `render`.

#pragma once

#include "analysis/advice.h"
#include "analysis/findings.h"
#include "analysis/noise_likeness.h"
#include "analysis/score.h"
#include "preview/mosaic.h"
#include "preview/profiles.h"
#include "preview/waterfall.h"
#include "workflows/inference.h"

namespace rfiscope {

/// Which images the Patches page shows.
struct GalleryPage {
  static constexpr int kThumbnails = 24;

  bool by_share = false;  ///< Sorts the most labelled first, instead of in export order.
  int first = 0;
  std::optional<int> chosen;  ///< An index in export order.

  bool operator==(const GalleryPage&) const = default;
};

/// Everything that decides a frame's full-resolution pictures.
struct FrameSubject {
  std::shared_ptr<const Waterfall> waterfall;
  Pipeline pipeline;
  Page page = Page::channels;
  std::optional<Point> focus;  ///< A sample of the chosen patch.
  std::shared_ptr<const Edits> edits;
  bool shows_errors =
      true;  ///< Whether hits, misses and false flags are shown where there is a score.
  std::optional<int> until;  ///< The stage whose output is shown, in place of the result.
  Display display;
  GalleryPage gallery_page;
  Inspection inspection;
  std::optional<Pipeline> pinned;
  std::shared_ptr<const Survey> survey;
  double noise_limit = kUsualNoiseLimit;
  std::shared_ptr<const Dataset> dataset;               ///< Shown instead of the waterfall.
  double threshold = PredictionFiles::kUsualThreshold;  ///< Applies to predictions.
  std::optional<NetworkUse> network;
  std::shared_ptr<const Transmitters> transmitters = built_in_transmitters();
  bool pictures_only = false;  ///< Leaves out the figures and the thumbnails.
  bool shows_repeats = false;  ///< Also shows a plane of the result that repeats the input.

  /// Returns the pipeline, with the stages that the page leaves out switched off.
  Pipeline shown_pipeline() const;
  /// Whether the waterfall must come with the baseline's other polarisations.
  bool needs_siblings() const;
  /// Whether the pictures are made from `waterfall`, and not from other reads of the files.
  bool shows_waterfall() const;

  bool operator==(const FrameSubject&) const = default;
};

/// Returns how a picture is to be shrunk to the screen.
Downsampling downsampling_of(const Picture& picture, const FrameSubject& subject);

/// The pane whose profiles are shown, and the sample under the cursor.
struct Probe {
  int pane = 0;
  std::optional<Point> sample;

  bool operator==(const Probe&) const = default;
};

struct FrameRequest {
  FrameSubject subject;
  Viewport viewport;
  Shape pixels{512, 512};  ///< A pane's size, along the pictures' rows and columns.
  Shape thumbnail_pixels{128, 128};
  int limits_epoch = 0;  ///< Display limits are found afresh when this changes.
  Probe probe;
  std::optional<int> hidden;  ///< The pane that is out of sight while A and B blink.
  std::optional<int> filled;  ///< The one pane that is to fill the view.

  bool operator==(const FrameRequest&) const = default;
};

struct Pane {
  Picture picture;
  Downsampling downsampling = Downsampling::maximum;
  Raster raster;
  Range limits;
};

/// The distribution of the values in one plane of the result.
struct PlaneStatistics {
  /// The `channels` stage that clips the plane, and its limits, which the user can drag.
  struct DraggableLimits {
    Feature feature;
    int stage;
    Range limits;
  };

  std::string title;
  std::shared_ptr<const Histogram> histogram;  ///< Holds unscaled values if `draggable` is set.
  std::optional<DraggableLimits> draggable;
  std::optional<Range> clipped;
  std::optional<double> roc_area;
  std::optional<double> used;  ///< The share of its full range that the middle 99% span.
};

struct Thumbnail {
  int index = 0;
  Footprint place;
  int view = 0;
  int copy = 0;
  double labelled = 0;

  /// Returns the labelled share, the corner, and any view and copy: "3.2% · 128, 0 · v2".
  std::string heading() const;
};

/// The spectral windows of one baseline, one after another along the frequency axis.
struct JoinedWindows {
  struct Window {
    int spw = 0;
    Span rows;
  };

  WaterfallGroup group;  ///< Its frequencies rise within each window. Only its axes are of use.
  std::vector<Window> windows;
};

struct Frame {
  const Backend* backend = nullptr;  ///< Holds the pictures' memory.
  FrameSubject subject;
  Pipeline pipeline;  ///< The subject's `shown_pipeline`.
  Plan plan;
  std::vector<Pane> panes;
  std::optional<int> filled;  ///< The pane that fills the view. The others then have no raster.
  int input_panes = 1;  ///< The first so many panes show the input, and the others the result.
  std::vector<Footprint> patches;
  Shape canvas;            ///< The area that the patches lie on.
  bool one_patch = false;  ///< Whether only the chosen patch is shown, for lack of memory.
  std::optional<Score> score;
  std::optional<NoiseLikeness> noise_likeness;  ///< Of what the flaggers leave.
  double flagged_share = 0;                     ///< Of the valid samples, after the flaggers.
  std::vector<std::string> channels;            ///< The titles of the result's planes.
  std::vector<PlaneStatistics> plane_statistics;
  std::optional<double> stage_ms;  ///< The time that the stage `until` takes alone.
  std::shared_ptr<const std::vector<Thumbnail>>
      thumbnails;           ///< All the thumbnails, in the gallery's order.
  int first_thumbnail = 0;  ///< The thumbnail that the second pane shows.
  std::shared_ptr<const Findings> findings;
  std::shared_ptr<const JoinedWindows> joined;
  std::vector<Break> breaks;
  std::shared_ptr<const Profiles> profiles;
  double compute_ms = 0;
  bool in_tiles = false;   ///< Whether it comes from a TiledView.
  double share_drawn = 1;  ///< The share of the tiles in view that its pictures have so far.

  /// Returns the patch that contains the focus, or else the first.
  std::optional<int> chosen_patch() const;
  int chosen_channel() const;
  /// Sorts and stores `all`, and returns the page of thumbnails that the subject asks for.
  std::span<const Thumbnail> browse(std::vector<Thumbnail> all);
  /// The group whose frequencies and times the pictures' axes refer to.
  const WaterfallGroup& group() const {
    if (findings) return findings->window->whole;
    if (joined) return joined->group;
    return in_tiles ? *subject.waterfall->whole : subject.waterfall->group;
  }
};

}  // namespace rfiscope
