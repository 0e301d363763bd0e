#include "preview/pages.h"

#include <algorithm>
#include <set>

#include "analysis/channel_limits.h"
#include "analysis/clipping.h"
#include "preview/planes.h"
#include "primitives/sums.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

using Tone = Picture::Tone;

/// Makes the pipeline give only this view, appending an `augment` stage if it has none.
Pipeline with_view(Pipeline pipeline, int view) {
  const auto augments = [](const Stage& stage) { return stage.enabled && stage.is("augment"); };
  auto stage = std::ranges::find_if(pipeline.stages, augments);
  if (stage == pipeline.stages.end()) stage = pipeline.stages.emplace(stage, stage_type("augment"));
  (*stage)["views"] = to_value(view);
  return pipeline;
}

Histogram histogram_of(Backend& backend, const Picture& picture, std::optional<Range> full) {
  const Batch batch = picture.batch();
  if (!full) return Histogram::of_bulk(backend, {&batch, 1}, 0);
  Histogram histogram = histogram_within(*full);
  histogram.add(backend, batch, 0);
  return histogram;
}

PlaneStatistics statistics_of(Frame& frame, PreviewRunner& runner, const Picture& picture,
                              int plane) {
  const PipelineState& state = frame.plan.state;
  const std::optional<Range> full =
      picture.full_range ? picture.full_range : full_range(state, plane);
  const bool clips = full && picture.tone != Tone::phase;
  const bool shown = frame.subject.display.histograms;
  PlaneStatistics statistics{picture.title};
  if (frame.subject.pictures_only || (!clips && !shown && frame.subject.page != Page::compare))
    return statistics;

  statistics.histogram = std::make_shared<Histogram>(histogram_of(runner.backend(), picture, full));
  const Histogram& result = *statistics.histogram;
  statistics.roc_area = result.roc_area();
  if (full && result.total() > 0)
    statistics.used = (result.quantile(0.995) - result.quantile(0.005)) / full->width();
  if (!clips) return statistics;

  const Feature feature = state.features[plane];
  const int stage = last_enabled(frame.pipeline, "channels").value();
  const auto before = shown || feature == Feature::log_amplitude
                          ? runner.unclipped_histogram(frame, stage, feature)
                          : nullptr;
  const double zeros = before ? before->share(Histogram::Of::all, 0) : 0;
  statistics.clipped = clipped_shares(feature, result, zeros);
  if (const auto warning = clipping_warning(frame.pipeline, feature, result, zeros))
    frame.plan.warnings.push_back(*warning);
  if (before) {
    statistics.draggable = {feature, stage,
                            limits_of(frame.pipeline.stages[stage], feature, *before)};
    statistics.histogram = before;
  }
  return statistics;
}

Picture compared(Picture picture, const char* name, const PlaneStatistics& statistics) {
  picture.heading = fmt::format("{}: {}", name, picture.heading);
  if (statistics.roc_area)
    picture.heading.insert(1, fmt::format(" (ROC area {:.3f})", *statistics.roc_area));
  return picture;
}

void add_differences(Frame& frame, Backend& backend, const Picture& a, const Picture& b) {
  const Batch batch = backend.allocate_batch({b.shape}, 1);
  const Buffer<Tint> tints = backend.allocate<Tint>(b.shape.samples());
  backend.run(DifferenceJob{
      {1, b.shape}, Planes(a.batch()), Planes(b.batch()), Planes(batch), tints.get()});

  Picture values{.quantity = "B − A",
                 .title = "B − A",
                 .tone = Tone::difference,
                 .in_place = a.in_place && b.in_place,
                 .axes = b.axes,
                 .downsampling = Downsampling::mean};
  values = values.filled(batch, 0);
  const Sums sums = sum_plane(backend, batch, 0);
  const double rms = sums.count > 0 ? std::sqrt(sums.squares / static_cast<double>(sums.count)) : 0;
  const double reach =
      rms > 0 ? std::min<double>(4 * rms, std::max(-sums.least, sums.greatest)) : 1;
  values.full_range = {-reach, reach};
  const std::int64_t lone = sum_plane(backend, a.batch(), 0).count +
                            sum_plane(backend, b.batch(), 0).count - 2 * sums.count;
  values.heading =
      rms > 0 || lone > 0 ? fmt::format("B − A, rms {:.3g}", rms) : "B − A: no difference";
  if (lone > 0) values.heading += fmt::format("; {} valid in only one", lone);

  Picture labels = b;
  labels.quantity = labels.title = "labels";
  labels.tone = Tone::mask;
  labels.full_range = {0, 1};
  labels.downsampling.reset();
  labels.tints = tints;
  // Labels that A has and B blanks must show too.
  labels.masks = backend.allocate<MaskBits>(b.shape.samples());
  backend.fill(labels.masks.get(), 0, b.shape.samples());
  const auto counts = tally(backend, labels.masks.get(), reinterpret_cast<LabelInfo*>(tints.get()),
                            b.shape.samples());
  labels.heading =
      fmt::format("labels: {} only A (red), {} only B (amber)",
                  counts[static_cast<int>(Tint::miss)], counts[static_cast<int>(Tint::false_flag)]);
  frame.panes.push_back({values});
  frame.panes.push_back({labels});
}

/// Whether the stages have left real data real, so that a phase or an imaginary part is constant.
bool stays_real(const Frame& frame) {
  const Waterfall& waterfall = *frame.subject.waterfall;
  return (!waterfall.group.complex || waterfall.group.holds_powers(waterfall.pol)) &&
         frame.plan.state.has_stored_axes();
}

/// Whether the plane of this title is not worth a pane or a histogram.
bool is_constant(const Frame& frame, const std::string& title) {
  const auto is = [&](Feature feature) { return title == name_of(feature); };
  return frame.channels.size() > 1 &&
         (is(Feature::zero) || ((is(Feature::phase) || is(Feature::imag)) && stays_real(frame)));
}

void drop_constant_statistics(Frame& frame) {
  std::erase_if(frame.plane_statistics, [&](const PlaneStatistics& statistics) {
    return is_constant(frame, statistics.title);
  });
}

/// Whether a plane of the result shows just what the input's pane does.
bool repeats_input(const Frame& frame, const Picture& plane) {
  const auto keeps_values = [](const Stage& stage) {
    return !stage.enabled || stage.type->changes_labels();
  };
  const Display::Part part =
      plane.tone == Tone::phase ? Display::Part::phase : Display::Part::amplitude;
  return !frame.subject.shows_repeats && part == frame.subject.display.part &&
         std::ranges::all_of(frame.pipeline.stages, keeps_values);
}

/// Returns the views that the pipeline's `augment` stages give together.
std::set<int> exported_views(const Pipeline& pipeline) {
  std::set<int> views{0};
  for (const Stage& stage : pipeline.stages) {
    if (!stage.enabled || !stage.is("augment")) continue;
    for (const int before : std::exchange(views, {})) {
      for (const double view : stage["views"].numbers)
        views.insert(compose_views(before, static_cast<int>(view)));
    }
  }
  return views;
}

}  // namespace

std::vector<Picture> measured_planes(Frame& frame, PreviewRunner& runner,
                                     const Progress& progress) {
  std::vector<Picture> planes = runner.planes(frame, progress);
  for (int plane = 0; const Picture& picture : planes)
    frame.plane_statistics.push_back(statistics_of(frame, runner, picture, plane++));
  if (frame.subject.until && !frame.subject.pictures_only)
    frame.stage_ms = runner.milliseconds_of(frame, *frame.subject.until);
  return planes;
}

void add_channels(Frame& frame, PreviewRunner& runner, const Progress& progress) {
  std::vector<Picture> planes = measured_planes(frame, runner, progress);
  frame.panes = {{runner.input(frame, planes.front())}};
  if (frame.subject.display.residual) frame.panes.push_back({runner.residual(frame)});
  frame.input_panes = static_cast<int>(frame.panes.size());
  if (frame.subject.display.composite)
    planes = {composite_of(planes, frame.plan.state, frame.chosen_channel())};
  for (const Picture& plane : planes) {
    if (frame.subject.display.composite ||
        (!is_constant(frame, plane.title) && !repeats_input(frame, plane)))
      frame.panes.push_back({plane});
  }
  drop_constant_statistics(frame);
}

void add_augmentations(Frame& frame, PreviewRunner& runner, const Progress& progress) {
  const std::vector<std::string>& view_names =
      stage_type("augment").parameters.front().choice_titles;
  const std::set<int> exported = exported_views(frame.pipeline);
  std::vector<Picture> pictures = blank_pictures(frame.plan);
  pictures.push_back(
      {.quantity = "labels", .title = "labels", .tone = Tone::mask, .full_range = Range{0, 1}});
  std::vector<Pane> panes(pictures.size() * kViews);
  for (int view = 0; view < kViews; ++view) {
    const bool cube = frame.plan.layouts.front().depth > 0;
    std::vector<PipelineBatch> batches =
        runner.images(frame, cube ? frame.pipeline : with_view(frame.pipeline, view), progress);
    if (cube) batches.front().orient(std::array{view});
    std::optional<PipelineBatch> image = image_at(batches, frame.subject.focus.value_or(Point{}));
    if (!image) return;
    make_real(*image);
    for (int plane = 0; plane < std::ssize(pictures); ++plane) {
      Picture& picture = panes[plane * kViews + view].picture;
      picture = pictures[plane].filled(image->pixels.resolve(), plane % image->layout().planes);
      if (picture.tone == Tone::mask) picture.tint(runner.backend(), picture.masks);
      picture.count_rows_and_columns();
      picture.marked = exported.contains(view);
      picture.heading =
          fmt::format("{}: {}", picture.marked ? "exported" : "not exported", view_names.at(view));
    }
  }
  std::erase_if(panes, [&](const Pane& pane) { return is_constant(frame, pane.picture.title); });
  frame.panes = std::move(panes);
}

void add_comparison(Frame& frame, PreviewRunner& runner, PreviewRunner& pinned_runner,
                    const Progress& progress) {
  if (!frame.subject.pinned) return;
  const int plane = frame.chosen_channel();
  const Picture b = measured_planes(frame, runner, part_of(progress, 0, 0.5))[plane];

  FrameSubject subject = frame.subject;
  subject.pipeline = *subject.pinned;
  subject.until.reset();
  subject.display.channel = b.title;
  subject.display.histograms = false;
  try {
    Frame pinned = pinned_runner.begin(subject, part_of(progress, 0.5, 0.5));
    const int its_plane = pinned.chosen_channel();
    const Picture a = pinned_runner.planes(pinned, part_of(progress, 0.5, 1))[its_plane];
    frame.panes = {{compared(a, "A", statistics_of(pinned, pinned_runner, a, its_plane))},
                   {compared(b, "B", frame.plane_statistics[plane])}};
    if (a.shape == b.shape) add_differences(frame, runner.backend(), a, b);
    if (a.shape != b.shape) frame.panes.back().picture.heading += "; its shape is not A's";
    drop_constant_statistics(frame);
  } catch (const StageError& problem) {
    throw Error("The pinned pipeline cannot work here. {}", problem.what());
  }
}

}  // namespace rfiscope
