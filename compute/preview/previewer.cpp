#include "preview/previewer.h"

#include <algorithm>
#include <chrono>
#include <numbers>

#include "core/coordinates.h"
#include "core/text.h"
#include "stages/flagging/residuals.h"
#include "stages/stages.h"

namespace rfiscope {
namespace {

using Tone = Picture::Tone;

constexpr int kViews = 4;

/// Complex images are shown as their amplitude, and their phase in radians.
void make_real(Flow& flow) {
  if (!flow.layout().complex) return;
  constexpr float kPi = std::numbers::pi_v<float>;
  flow.make_channels({.feature_count = 2, .features = {Feature::amplitude, Feature::phase}});
  flow.standardize({.active = true, .planes = {Scaling{}, Scaling{2 * kPi, -kPi}}});
}

/// How each plane of a pipeline's result is shown. The pictures have no data yet.
std::vector<Picture> blank_pictures(const Plan& plan) {
  Layout flat = plan.layouts.front();
  flat.depth = 0;
  Flow result = Flow::rehearsal(flat, {});
  result.history() = plan.history;
  make_real(result);
  const History& history = result.history();

  std::vector<Picture> pictures(result.layout().planes, {.title = "value"});
  for (std::size_t plane = 0; plane < history.features.size(); ++plane) {
    const Feature feature = history.features[plane];
    Picture& picture = pictures[plane];
    picture.title = stages::channels().parameters.front().choices[static_cast<int>(feature)];
    std::ranges::replace(picture.title, '_', ' ');
    if (feature == Feature::gradient) picture.tone = Tone::change;
    if (feature == Feature::phase) {
      const auto [gain, offset] = history.scalings.planes.at(plane);
      picture.tone = Tone::phase;
      picture.full_range = Range{offset, offset + gain};
    }
  }
  for (Picture& picture : pictures) {
    picture.quantity = picture.title + (plan.history.scalings.active ? ", standardized" : "");
    // A transform's values are in other units, and need display limits of their own.
    for (int axis = 0; axis < 3; ++axis) {
      if (history.axes[axis].domain == AxisMeaning::Domain::stored) continue;
      picture.quantity += ", by " + Coordinates(axis, history.axes[axis], {}).name();
    }
    std::ranges::replace(picture.quantity, '_', ' ');
  }
  return pictures;
}

Picture filled(Picture picture, const Batch& image, int plane) {
  picture.shape = image.layout.shape;
  picture.values = tail(image.values, plane * picture.shape.samples());
  picture.marks = image.marks;
  return picture;
}

Picture input_picture(Flow flow) {
  flow.map_amplitude({.kind = AmplitudeOp::Kind::drop_phase});
  return filled(
      {.quantity = "input", .title = "log₁₀ amplitude, labels in red", .logarithmic = true},
      flow.resolve(), 0);
}

Picture with_tints(Backend& backend, Picture picture, const Buffer<Mark>& marks,
                   const Buffer<Note>& notes = nullptr) {
  picture.tints = backend.allocate<Tint>(picture.shape.samples());
  backend.run(TintJob{{1, picture.shape}, marks.get(), notes.get(), picture.tints.get()});
  return picture;
}

/// The pipeline that makes this view alone. One without `augment` gets it at the end.
Pipeline with_view(Pipeline pipeline, int view) {
  const auto augments = [](const Stage& stage) {
    return stage.enabled && stage.declaration == &stages::augment();
  };
  auto stage = std::ranges::find_if(pipeline.stages, augments);
  if (stage == pipeline.stages.end()) stage = pipeline.stages.emplace(stage, stages::augment());
  (*stage)["views"] = of(view);
  return pipeline;
}

/// The greatest of a few bits' worth of noise is nearly always the greatest value there is.
Shrinking shrinking_of(const Picture& picture, const FrameRequest& request) {
  constexpr int kFewBits = 4;
  if (picture.tone == Tone::phase) return Shrinking::first;
  const int bits = request.subject.waterfall->group.integers.bits;
  return request.shrinking.value_or(bits > 0 && bits <= kFewBits ? Shrinking::mean
                                                                 : Shrinking::maximum);
}

int index_at(std::span<const Footprint> parts, Point focus) {
  const auto found =
      std::ranges::find_if(parts, [&](const Footprint& part) { return part.contains(focus); });
  return found == parts.end() ? 0 : static_cast<int>(found - parts.begin());
}

std::optional<Flow> image_at(std::span<const Flow> flows, Point focus) {
  int index = index_at(visible_parts(flows), focus);
  for (const Flow& flow : flows) {
    if (index < flow.count()) return flow.slice(index, 1);
    index -= flow.count();
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> Frame::chosen_patch() const {
  if (patches.empty()) return std::nullopt;
  return index_at(patches, subject.focus.value_or(Point{}));
}

void Previewer::load(const Start& start) {
  if (start == start_) return;
  start_ = {};
  stages_.reset();
  const Waterfall& waterfall = *start.waterfall;
  Flow flow =
      waterfall.flow(backend_, start.edits ? *start.edits : Edits(), start.shared_stages > 0);
  flow.cover_once();
  if (start.scored) stages::measure_strengths(flow);
  const int own = flow.count() > 1 ? waterfall.pol : 0;
  stages_.emplace(flow, start.shared_stages, own);
  flow = flow.slice(own, 1);
  if (flow.layout().depth > 0) flow.take_slice(waterfall.pol);
  input_ = with_tints(backend_, input_picture(flow), flow.resolve().marks);
  start_ = start;
}

/// Of a cube, the slice that lies as deep as the chosen one does in the input.
std::vector<Flow> Previewer::results_of(const Pipeline& pipeline, const Progress& progress) {
  std::vector<Flow> flows = stages_.value().run(pipeline, progress);
  for (Flow& flow : flows) {
    const int depth = flow.layout().depth;
    if (depth > 0)
      flow.take_slice(static_cast<int>((start_.waterfall->pol + 0.5) * depth /
                                       start_.waterfall->image.layout.depth));
  }
  return flows;
}

/// The first stage whose images of the waterfall are too much to hold all at once.
std::optional<int> Previewer::oversized_stage(const Frame& frame) const {
  std::optional<int> first;
  for (int stage = 0; stage < std::ssize(frame.subject.pipeline.stages); ++stage) {
    const auto& [layout, axes, turned, canvas] = frame.plan.stage_inputs[stage + 1];
    const auto bytes_of = [sample = layout.resized({layout.slices(), 1, 1}).bytes()](Shape shape) {
      return static_cast<double>(shape.samples()) * static_cast<double>(sample);
    };
    const auto too_big = [&](Shape shape) {
      return shape.samples() > frame.subject.waterfall->image.layout.shape.samples() &&
             (bytes_of(shape) > static_cast<double>(canvas_bytes_) || shape.samples() > 1 << 30);
    };
    if (too_big(layout.shape)) {
      throw StageError(notice_on(frame.subject.pipeline, stage,
                                 fmt::format("each of its images takes {}, too much to show; make "
                                             "them smaller, or raise --memory.",
                                             size_in_words(bytes_of(layout.shape)))));
    }
    if (!first && too_big(canvas)) first = stage;
  }
  return first;
}

/// Sets the frame's patches. If they are too much to hold, only the chosen one is finished.
std::vector<Flow> Previewer::chosen_images(Frame& frame, const Pipeline& pipeline,
                                           const Progress& progress) {
  const std::optional<int> oversized = oversized_stage(frame);
  Pipeline first_part = pipeline;
  if (oversized) first_part.stages.resize(*oversized);
  std::vector<Flow> flows = results_of(first_part, progress);
  if (frame.patches.empty() && !flows.empty()) {
    frame.patches = visible_parts(flows);
    frame.canvas = flows.front().canvas();
  }
  for (const Notice& warning : stages_->warnings()) {
    if (std::ranges::count(frame.plan.warnings, warning) == 0)
      frame.plan.warnings.push_back(warning);
  }
  if (!oversized || flows.empty()) return flows;

  frame.one_patch = true;
  flows = {image_at(flows, frame.subject.focus.value_or(Point{})).value()};
  flows.front().fill_canvas();
  for (int stage = *oversized; stage < std::ssize(pipeline.stages); ++stage) {
    std::vector<Flow> next;
    for (const Flow& flow : flows)
      std::ranges::move(run_stage(pipeline, stage, flow), std::back_inserter(next));
    flows = std::move(next);
    for (Flow& flow : flows) flow.settle();
  }
  return flows;
}

/// With the labels, and the injected RFI, as the last stage that labels leaves them.
void Previewer::add_input(Frame& frame, const Batch& result) {
  Picture& input = frame.panes.front().picture = input_;
  const int labelling = labelling_stages(frame.subject.pipeline);
  if (labelling == 0 || labelling > oversized_stage(frame).value_or(labelling) ||
      stages_->after(labelling).empty())
    return;
  Flow flow = stages_->after(labelling).front();
  if (flow.history().moved) {
    if (frame.panes.back().picture.in_place) input = with_tints(backend_, input, result.marks);
    return;
  }
  if (flow.history().flagged) frame.score.emplace().add(flow);
  const bool judged =
      frame.subject.judged && frame.score && frame.score->hits + frame.score->misses > 0;
  if (flow.history().injected && flow.history().features.empty()) input = input_picture(flow);
  input = with_tints(backend_, input, flow.resolve().marks, judged ? flow.notes() : nullptr);
  if (judged) input.title = "log₁₀ amplitude";
}

void Previewer::add_channels(Frame& frame, const Progress& progress) {
  std::vector<Picture> pictures = blank_pictures(frame.plan);
  std::vector<Flow> flows = chosen_images(frame, frame.subject.pipeline, progress);
  std::ranges::for_each(flows, make_real);
  const auto axes = flows.empty() ? input_.axes : canvas_axes(flows);
  const bool in_place =
      flows.empty() || (axes == input_.axes && flows.front().canvas() == input_.shape &&
                        flows.front().traces().front().rulers[kSliceAxis] == Ruler{});
  const Batch canvas = assemble(backend_, std::move(flows),
                                {input_.shape, static_cast<int>(pictures.size())}, progress);
  frame.panes.resize(1);
  for (int plane = 0; Picture & picture : pictures) {
    picture.axes = axes;
    picture.in_place = in_place;
    frame.panes.push_back({filled(picture, canvas, plane++)});
  }
  add_input(frame, canvas);
}

void Previewer::add_augmentations(Frame& frame, const Progress& progress) {
  constexpr std::array kViewNames{"as it is", "rows reversed", "transposed",
                                  "transposed, rows reversed"};
  std::vector<Picture> pictures = blank_pictures(frame.plan);
  pictures.push_back(
      {.quantity = "labels", .title = "labels", .tone = Tone::mask, .full_range = Range{0, 1}});
  std::vector<Pane> panes(pictures.size() * kViews);
  for (int view = 0; view < kViews; ++view) {
    const bool cube = frame.plan.layouts.front().depth > 0;
    std::vector<Flow> flows = chosen_images(
        frame, cube ? frame.subject.pipeline : with_view(frame.subject.pipeline, view), progress);
    if (cube) flows.front().orient(std::array{view});
    std::optional<Flow> image = image_at(flows, frame.subject.focus.value_or(Point{}));
    if (!image) return;
    make_real(*image);
    for (int plane = 0; plane < std::ssize(pictures); ++plane) {
      Picture& picture = panes[plane * kViews + view].picture;
      picture = filled(pictures[plane], image->resolve(), plane % image->layout().planes);
      if (picture.tone == Tone::mask) picture = with_tints(backend_, picture, picture.marks);
      picture.in_place = false;
      picture.axes[0].ruler = picture.axes[1].ruler = Ruler::none();
      if (plane == 0) picture.heading = fmt::format("{}: {}", view, kViewNames.at(view));
    }
  }
  frame.panes = std::move(panes);
}

Frame Previewer::pictures_of(const Subject& subject, const Progress& progress) {
  Frame frame{.subject = subject};
  const Waterfall& waterfall = *subject.waterfall;
  frame.plan = plan_waterfall(subject.pipeline, waterfall.image.layout, waterfall.largest,
                              waterfall.group.traits(subject.edits && !subject.edits->empty()));
  load({subject.waterfall, subject.edits, combining_stages(subject.pipeline),
        frame.plan.history.flagged});
  if (subject.page == Page::channels) add_channels(frame, progress);
  if (subject.page == Page::augmentations) add_augmentations(frame, progress);
  return frame;
}

Range Previewer::limits_of(const Pane& pane) {
  const Picture& picture = pane.picture;
  if (picture.full_range) return *picture.full_range;
  if (const auto known = limits_.find(picture.quantity); known != limits_.end())
    return known->second;
  const std::optional<Range> suggested = suggest_limits(backend_, picture, pane.raster);
  if (!suggested) return {0, 1};
  return limits_[picture.quantity] = *suggested;
}

Frame Previewer::frame(const FrameRequest& request, const Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  if (limits_epoch_ != request.limits_epoch) limits_.clear();
  limits_epoch_ = request.limits_epoch;
  Frame frame = request.subject == last_.subject ? last_ : pictures_of(request.subject, progress);
  std::vector<Pyramid> pyramids;
  for (Pane& pane : frame.panes) {
    pane.shrinking = shrinking_of(pane.picture, request);
    const auto held = std::ranges::find_if(pyramids_, [&](const Pyramid& pyramid) {
      return pyramid.shows(pane.picture, pane.shrinking);
    });
    pyramids.push_back(held != pyramids_.end() ? *held : Pyramid(pane.picture, pane.shrinking));
    pane.raster = pyramids.back().raster(
        backend_, grid_for(pane.picture.shape, request.viewport, request.pixels));
    pane.limits = limits_of(pane);
  }
  pyramids_ = std::move(pyramids);
  backend_.finish();
  frame.compute_ms =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  last_ = frame;
  return frame;
}

}  // namespace rfiscope
