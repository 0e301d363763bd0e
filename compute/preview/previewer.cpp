#include "preview/previewer.h"

#include <algorithm>
#include <chrono>
#include <numbers>

#include "core/coordinates.h"
#include "core/text.h"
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
  picture.marks = picture.labels = image.marks;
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

std::string Waterfall::name() const {
  const std::string& pol_name = group.pols[pol].name;
  return name_of(group) + (pol_name.empty() ? "" : " " + pol_name);
}

Waterfall read_waterfall(Observation& observation, WaterfallId id, Shape shape,
                         const Progress& progress) {
  const Group& whole = observation.groups()[id.group];
  const Group part = whole.part({}, shape);
  return {observation.read(part, id.pol, progress),
          part,
          id.pol,
          observation.largest(),
          observation.name_of_files(whole),
          whole.layout().shape,
          observation.identity_of(whole, id.pol)};
}

void Previewer::load(const std::shared_ptr<const Waterfall>& waterfall) {
  if (waterfall == waterfall_) return;
  waterfall_.reset();
  stages_.reset();
  Flow flow(backend_, backend_.upload_batch({&waterfall->image, 1}), waterfall->largest,
            waterfall->group.traits(), {waterfall->identity});
  flow.cover_once();
  stages_.emplace(flow);
  if (flow.layout().depth > 0) flow.take_slice(waterfall->pol);
  flow.map_amplitude({.kind = AmplitudeOp::Kind::drop_phase});
  input_ =
      filled({.quantity = "input", .title = "input", .logarithmic = true, .shows_labels = true},
             flow.resolve(), 0);
  waterfall_ = waterfall;
}

/// Of a cube, the slice that lies as deep as the chosen one does in the input.
std::vector<Flow> Previewer::results_of(const Pipeline& pipeline, const Progress& progress) {
  std::vector<Flow> flows = stages_.value().run(pipeline, progress);
  for (Flow& flow : flows) {
    const int depth = flow.layout().depth;
    if (depth > 0)
      flow.take_slice(
          static_cast<int>((waterfall_->pol + 0.5) * depth / waterfall_->image.layout.depth));
  }
  return flows;
}

void Previewer::require_room(const Frame& frame) const {
  for (int stage = 0; stage < std::ssize(frame.subject.pipeline.stages); ++stage) {
    const auto& [layout, axes, turned, canvas] = frame.plan.stage_inputs[stage + 1];
    const auto samples = static_cast<double>(canvas.samples());
    const double bytes = samples * static_cast<double>(layout.resized({layout.slices(), 1, 1}).bytes());
    const bool grown = canvas.samples() > frame.subject.waterfall->image.layout.shape.samples();
    if (grown && (bytes > static_cast<double>(canvas_bytes_) || samples > 0x1p30)) {
      throw StageError(
          notice_on(frame.subject.pipeline, stage,
                    fmt::format("its images of this waterfall take {}, which can be exported but "
                                "not shown; select less data, or make them smaller.",
                                size_in_words(bytes))));
    }
  }
}

void Previewer::add_channels(Frame& frame, const Progress& progress) {
  std::vector<Picture> pictures = blank_pictures(frame.plan);
  std::vector<Flow> flows = results_of(frame.subject.pipeline, progress);
  std::ranges::for_each(flows, make_real);
  const auto axes = flows.empty() ? input_.axes : canvas_axes(flows);
  const bool in_place =
      flows.empty() || (axes == input_.axes && flows.front().canvas() == input_.shape &&
                        flows.front().traces().front().rulers[kSliceAxis] == Ruler{});
  for (Picture& picture : pictures) {
    picture.axes = axes;
    picture.in_place = in_place;
  }
  Mosaic mosaic = assemble(backend_, std::move(flows),
                           {input_.shape, static_cast<int>(pictures.size())}, progress);

  frame.panes.push_back({input_});
  if (frame.plan.history.relabelled && in_place)
    frame.panes[0].picture.labels = mosaic.canvas.marks;
  for (int plane = 0; plane < std::ssize(pictures); ++plane) {
    frame.panes.push_back({filled(pictures[plane], mosaic.canvas, plane)});
  }
  frame.patches = std::move(mosaic.patches);
}

void Previewer::add_augmentations(Frame& frame, const Progress& progress) {
  constexpr std::array kViewNames{"as it is", "rows reversed", "transposed",
                                  "transposed, rows reversed"};
  std::vector<Picture> pictures = blank_pictures(frame.plan);
  pictures.push_back({.quantity = "labels",
                      .title = "labels",
                      .tone = Tone::mask,
                      .shows_labels = true,
                      .full_range = Range{0, 1}});
  std::vector<Pane> panes(pictures.size() * kViews);
  for (int view = 0; view < kViews; ++view) {
    const bool cube = frame.plan.layouts.front().depth > 0;
    std::vector<Flow> flows = results_of(
        cube ? frame.subject.pipeline : with_view(frame.subject.pipeline, view), progress);
    if (cube) flows.front().orient(std::array{view});
    if (view == 0) frame.patches = visible_parts(flows);
    std::optional<Flow> image = image_at(flows, frame.subject.focus.value_or(Point{}));
    if (!image) return;
    make_real(*image);
    for (int plane = 0; plane < std::ssize(pictures); ++plane) {
      Picture& picture = panes[plane * kViews + view].picture;
      picture = filled(pictures[plane], image->resolve(), plane % image->layout().planes);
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
                              waterfall.group.traits());
  require_room(frame);
  load(subject.waterfall);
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
