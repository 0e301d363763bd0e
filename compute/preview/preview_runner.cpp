#include "preview/preview_runner.h"

#include <algorithm>
#include <chrono>

#include "analysis/clipping.h"
#include "analysis/strengths.h"
#include "core/lists.h"
#include "core/text.h"
#include "preview/planes.h"
#include "primitives/labels.h"
#include "stages/roles.h"

namespace rfiscope {

Frame PreviewRunner::begin(const FrameSubject& subject, const Progress& progress) {
  Frame frame{.subject = subject, .pipeline = subject.shown_pipeline()};
  const Waterfall& waterfall = *subject.waterfall;
  frame.plan = plan_waterfall(frame.pipeline, waterfall.layout(), waterfall.batch.largest,
                              waterfall.group.info(subject.edits && !subject.edits->empty()));
  for (const Picture& picture : blank_pictures(frame.plan)) frame.channels.push_back(picture.title);
  frame.pipeline.scored = true;
  frame.pipeline = waterfall.first_passes->prepare(frame.pipeline, backend_, progress);
  load({subject.waterfall, subject.edits, baseline_stages(frame.pipeline),
        frame.plan.state.flagged || !waterfall.predictions.empty(), subject.display.part,
        subject.page == Page::network ? Coverage::all_held : Coverage::once});
  return frame;
}

void PreviewRunner::load(const Start& start) {
  if (start == start_) return;
  if (start.waterfall != start_.waterfall) {
    residual_.reset();
    fits_ = std::make_shared<FitCache>();
  }
  start_ = {};
  own_input_.reset();
  stages_.reset();
  unclipped_.clear();
  const Waterfall& waterfall = *start.waterfall;
  PipelineBatch batch = waterfall.start(backend_, or_none(start.edits), start.shared_stages > 0);
  batch.geometry.coverage = start.coverage;
  batch.fits = fits_;
  if (start.scored) measure_strengths(batch);
  const int own = batch.count() > 1 ? waterfall.pol : 0;
  stages_.emplace(batch, start.shared_stages, own);
  batch = batch.slice(own, 1);
  if (batch.layout().depth > 0) batch.take_slice(waterfall.pol);
  own_input_ = batch;
  input_ = input_picture(batch, start.part);
  input_.tint(backend_, batch.pixels.resolve().masks);
  predictions_ = backend_.upload(waterfall.predictions.values);
  label_info_ = batch.label_info;
  if (predictions_) {
    std::vector<LabelInfo> label_info =
        backend_.download(label_info_, std::ssize(waterfall.predictions.values));
    waterfall.predictions.record_truth(label_info.data());
    label_info_ = backend_.upload(label_info);
  }
  start_ = start;
}

void PreviewRunner::flatten(PipelineBatch& image) const {
  const int depth = image.layout().depth;
  const Waterfall& cube = *start_.waterfall;
  if (depth > 0) image.take_slice(static_cast<int>((cube.pol + 0.5) * depth / cube.layout().depth));
}

/// Returns the first stage whose images of the waterfall do not all fit in memory.
std::optional<int> PreviewRunner::oversized_stage(const Frame& frame) const {
  std::optional<int> first;
  for (int stage = 0; stage < std::ssize(frame.pipeline.stages); ++stage) {
    const auto& [layout, axes, turned, canvas] = frame.plan.stage_inputs[stage + 1];
    const auto bytes_of = [sample = layout.resized({layout.slices(), 1, 1}).bytes()](Shape shape) {
      return static_cast<double>(shape.samples()) * static_cast<double>(sample);
    };
    const auto too_big = [&](Shape shape) {
      return shape.samples() > frame.subject.waterfall->layout().shape.samples() &&
             (bytes_of(shape) > static_cast<double>(canvas_bytes_) ||
              shape.samples() > kMostSamples);
    };
    if (too_big(layout.shape)) {
      throw StageError(
          stage_warning(frame.pipeline, stage,
                        fmt::format("each of its images takes {}, too much to show; make "
                                    "them smaller, or raise --memory.",
                                    size_in_words(bytes_of(layout.shape)))));
    }
    if (!first && too_big(canvas)) first = stage;
  }
  return first;
}

bool PreviewRunner::holds_input_of(const Frame& frame, int stage) const {
  return stage <= oversized_stage(frame).value_or(stage) && !stages_->after(stage).empty();
}

std::vector<PipelineBatch> PreviewRunner::images(Frame& frame, const Pipeline& pipeline,
                                                 const Progress& progress) {
  const std::optional<int> oversized = oversized_stage(frame);
  Pipeline first_part = pipeline;
  if (oversized) first_part.stages.resize(*oversized);
  std::vector<PipelineBatch> batches = stages_.value().run(first_part, progress);
  for (PipelineBatch& batch : batches) flatten(batch);
  if (frame.patches.empty() && !batches.empty()) {
    frame.patches = visible_parts(batches);
    frame.canvas = batches.front().geometry.canvas;
  }
  for (const StageWarning& warning : stages_->warnings()) {
    add_once(frame.plan.warnings, warning);
  }
  if (!oversized || batches.empty()) return batches;

  frame.one_patch = true;
  batches = {image_at(batches, frame.subject.focus.value_or(Point{})).value()};
  batches.front().geometry.fill_canvas(batches.front().shape());
  for (int stage = *oversized; stage < std::ssize(pipeline.stages); ++stage) {
    std::vector<PipelineBatch> next;
    for (const PipelineBatch& batch : batches)
      std::ranges::move(run_stage(pipeline, stage, batch), std::back_inserter(next));
    batches = std::move(next);
    for (PipelineBatch& batch : batches) batch.run_deferred();
  }
  return batches;
}

std::vector<Picture> PreviewRunner::planes(Frame& frame, const Progress& progress) {
  std::vector<Picture> pictures = blank_pictures(frame.plan);
  std::vector<PipelineBatch> batches = images(frame, frame.pipeline, progress);
  std::ranges::for_each(batches, make_real);
  const auto axes = batches.empty() ? input_.axes : canvas_axes(batches);
  const bool in_place =
      batches.empty() ||
      (axes == input_.axes && batches.front().geometry.canvas == input_.shape &&
       batches.front().geometry.traces().front().axis_maps[kSliceAxis] == AxisMap{});
  const Batch canvas = assemble(backend_, std::move(batches),
                                {input_.shape, static_cast<int>(pictures.size())}, progress);
  for (int plane = 0; Picture & picture : pictures) {
    picture = picture.filled(canvas, plane++);
    picture.axes = axes;
    picture.in_place = in_place;
  }
  return pictures;
}

/// Scores the predictions alone, like a flagger's finds. No exported label changes.
void PreviewRunner::overlay_predictions(Frame& frame, Picture& input) {
  const Buffer<LabelInfo> label_info = backend_.allocate<LabelInfo>(input.shape.samples());
  backend_.run(ThresholdPredictionsJob{{1, input.shape},
                                       predictions_.get(),
                                       frame.subject.threshold,
                                       label_info_.get(),
                                       label_info.get()});
  PipelineBatch batch(backend_, input.batch(), input.shape);
  batch.label_info = label_info;
  frame.score.emplace().add(batch);
  input.tint(backend_, input.masks, frame.subject.shows_errors ? label_info : nullptr);
}

Picture PreviewRunner::input(Frame& frame, const Picture& result) {
  Picture input = input_;
  bool judged = false;
  const int labelling = labelling_stages(frame.pipeline);
  if (predictions_) {
    overlay_predictions(frame, input);
    judged = true;
  } else if (labelling > 0 && holds_input_of(frame, labelling)) {
    PipelineBatch batch = stages_->after(labelling).front();
    const PipelineState state = batch.state;
    if (state.moved && result.in_place) input.tint(backend_, result.masks);
    if (!state.moved) {
      if (state.flagged) {
        frame.score.emplace().add(batch);
        if (!frame.subject.pictures_only) frame.noise_likeness.emplace().add(*own_input_, batch);
        const auto [labelled, invalid, zeros] = batch.pixels.count_masks().front();
        frame.flagged_share =
            labelled / std::max(1.0, static_cast<double>(batch.shape().samples() - invalid));
      }
      judged =
          frame.subject.shows_errors && frame.score && frame.score->hits + frame.score->misses > 0;
      if (state.injected && state.features.empty()) input = input_picture(batch, start_.part);
      input.tint(backend_, batch.pixels.resolve().masks, judged ? batch.label_info : nullptr);
    }
  }
  input.heading = start_.waterfall->title(start_.waterfall->pol) + ": " + input.title +
                  (judged ? "" : ", labels in red");
  return input;
}

Picture PreviewRunner::residual(const Frame& frame) {
  Pipeline injecting = frame.pipeline;
  const auto injects = [](const Stage& stage) {
    return stage.enabled && stage.type->role == Role::injects_rfi;
  };
  while (!injecting.stages.empty() && !injects(injecting.stages.back()))
    injecting.stages.pop_back();
  const auto stages = static_cast<int>(injecting.stages.size());
  std::optional<PipelineBatch> injected;
  if (stages > 0 && holds_input_of(frame, stages) && !stages_->after(stages).front().state.moved) {
    injected = stages_->own_after(stages);
  } else {
    injecting = {};
  }
  // The fit must ignore labels that the method on show cannot know: those of injected RFI, and for
  // a network all of them. `whiten` fits in the same way, so the two share one cached fit.
  const auto labelled = injected || frame.subject.page == Page::network
                            ? residuals::Labelled::fitted
                            : residuals::Labelled::left_out;
  if (!residual_ || residual_->injecting != injecting || residual_->labelled != labelled)
    residual_ = {injecting, labelled, residual_picture(injected.value_or(*own_input_), labelled)};
  return residual_->picture;
}

std::shared_ptr<const Histogram> PreviewRunner::unclipped_histogram(const Frame& frame, int stage,
                                                                    Feature feature) {
  if (!holds_input_of(frame, stage)) return nullptr;
  Unclipped wanted{frame.pipeline,
                   feature == Feature::gradient ? frame.pipeline.stages[stage].number("floor") : 0};
  wanted.before.stages.resize(stage);
  Unclipped& held = unclipped_[feature];
  if (held.histogram && held.before == wanted.before && held.floor == wanted.floor)
    return held.histogram;
  std::vector<Batch> batches;
  for (const PipelineBatch& batch : stages_->after(stage))
    batches.push_back(unclipped(batch.pixels, feature, wanted.floor));
  wanted.histogram = std::make_shared<Histogram>(
      Histogram::of_bulk(backend_, batches, 0, least_measurable(feature)));
  held = std::move(wanted);
  return held.histogram;
}

std::optional<double> PreviewRunner::milliseconds_of(const Frame& frame, int stage) {
  if (!holds_input_of(frame, stage + 1)) return std::nullopt;
  std::chrono::duration<double, std::milli> taken{};
  for (PipelineBatch batch : stages_->after(stage)) {
    batch.pixels.resolve();
    backend_.finish();
    const auto start = std::chrono::steady_clock::now();
    for (PipelineBatch& part : run_stage(frame.pipeline, stage, batch)) {
      part.run_deferred();
      part.pixels.resolve();
    }
    backend_.finish();
    taken += std::chrono::steady_clock::now() - start;
  }
  return taken.count();
}

}  // namespace rfiscope
