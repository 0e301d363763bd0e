// Runs the export's engine on the previewed waterfall, redoing only what changed since last time.

#pragma once

#include <map>

#include "preview/frame.h"
#include "preview/stage_cache.h"
#include "residuals/whitening.h"

namespace rfiscope {

class PreviewRunner {
 public:
  /// `canvas_bytes` limits what a stage may make of a waterfall.
  PreviewRunner(Backend& backend, std::int64_t canvas_bytes)
      : backend_(backend), canvas_bytes_(canvas_bytes) {}

  Backend& backend() const { return backend_; }

  /// Returns a frame with its pipeline and plan, for the other methods to fill.
  Frame begin(const FrameSubject& subject, const Progress& progress);

  /// Covers the waterfall, or only the chosen patch if memory is short. Sets `frame.patches`.
  std::vector<PipelineBatch> images(Frame& frame, const Pipeline& pipeline,
                                    const Progress& progress);

  /// Returns the waterfall after so many of the stages that `images` ran. None may move samples.
  PipelineBatch own_after(int stages) const { return stages_.value().own_after(stages); }

  /// Returns a picture for each plane, with the images laid back in place.
  std::vector<Picture> planes(Frame& frame, const Progress& progress);

  // These four need `planes` to have been called.
  /// Returns the input, with the labels and injected RFI that the last labelling stage leaves.
  Picture input(Frame& frame, const Picture& result);
  /// Returns the input's residual, with any injected RFI.
  Picture residual(const Frame& frame);
  /// Covers the input of a `channels` stage. Returns null if that did not fit in memory.
  std::shared_ptr<const Histogram> unclipped_histogram(const Frame& frame, int stage,
                                                       Feature feature);
  /// Times one stage without kernel fusion, from a resolved input to a resolved output.
  std::optional<double> milliseconds_of(const Frame& frame, int stage);

  /// Reduces a cube to the slice at the same relative depth as the input's chosen slice.
  void flatten(PipelineBatch& image) const;

 private:
  /// Everything that decides the batch that enters the pipeline.
  struct Start {
    std::shared_ptr<const Waterfall> waterfall;
    std::shared_ptr<const Edits> edits;
    int shared_stages = 0;
    bool scored = false;
    Display::Part part = Display::Part::amplitude;
    Coverage coverage = Coverage::once;

    bool operator==(const Start&) const = default;
  };

  struct Unclipped {
    Pipeline before;
    double floor = 0;
    std::shared_ptr<const Histogram> histogram;
  };

  /// Everything that decides the residual, and its picture.
  struct Residual {
    Pipeline injecting;
    residuals::Labelled labelled;
    Picture picture;
  };

  void load(const Start& start);
  std::optional<int> oversized_stage(const Frame& frame) const;
  void overlay_predictions(Frame& frame, Picture& input);
  bool holds_input_of(const Frame& frame, int stage) const;

  Backend& backend_;
  std::int64_t canvas_bytes_;
  Start start_;
  std::optional<StageCache> stages_;
  std::optional<PipelineBatch> own_input_;  ///< Without the other polarisations.
  Picture input_;
  // These two outlast a change of the edits, since a stroke seldom changes a fit.
  std::optional<Residual> residual_;
  std::shared_ptr<FitCache> fits_;
  Buffer<float> predictions_;
  Buffer<LabelInfo> label_info_;
  std::map<Feature, Unclipped> unclipped_;
};

}  // namespace rfiscope
