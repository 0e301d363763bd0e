#include "preview/pages.h"

#include <algorithm>

#include "engine/channel_limits.h"
#include "measure/clipping.h"
#include "measure/sums.h"
#include "preview/planes.h"
#include "stages/stages.h"

namespace rfiscope {
namespace {

using Tone = Picture::Tone;

constexpr int kViews = 4;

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

Histogram histogram_of(Backend& backend, const Picture& picture, std::optional<Range> full) {
  const Batch batch = picture.batch();
  if (!full) return Histogram::of_bulk(backend, {&batch, 1}, 0);
  Histogram histogram = histogram_within(*full);
  histogram.add(backend, batch, 0);
  return histogram;
}

Census census_of(Frame& frame, Results& results, const Picture& picture, int plane) {
  const History& history = frame.plan.history;
  const std::optional<Range> full =
      picture.full_range ? picture.full_range : full_range(history, plane);
  const bool clips = full && picture.tone != Tone::phase;
  const bool shown = frame.subject.display.histograms;
  Census census{picture.title};
  if (!clips && !shown && frame.subject.page != Page::compare) return census;

  census.histogram = std::make_shared<Histogram>(histogram_of(results.backend(), picture, full));
  const Histogram& result = *census.histogram;
  census.roc_area = result.roc_area();
  if (full && result.total() > 0)
    census.used = (result.quantile(0.995) - result.quantile(0.005)) / full->width();
  if (!clips) return census;

  const Feature feature = history.features[plane];
  const int stage = last_enabled(frame.pipeline, stages::channels()).value();
  const auto before = shown || feature == Feature::log_amplitude
                          ? results.unclipped_histogram(frame, stage, feature)
                          : nullptr;
  const double zeros = before ? before->share(Histogram::Of::all, 0) : 0;
  census.clipped = clipped_shares(feature, result, zeros);
  if (const auto notice = clipping_notice(frame.pipeline, feature, result, zeros))
    frame.plan.warnings.push_back(*notice);
  if (before) {
    census.lever = {feature, stage, limits_of(frame.pipeline.stages[stage], feature, *before)};
    census.histogram = before;
  }
  return census;
}

Picture compared(Picture picture, const char* name, const Census& census) {
  picture.heading = fmt::format("{}: {}", name, picture.heading);
  if (census.roc_area)
    picture.heading.insert(1, fmt::format(" (ROC area {:.3f})", *census.roc_area));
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
                 .shrinking = Shrinking::mean};
  values = values.filled(batch, 0);
  const Sums sums = sum_up(backend, batch, 0);
  const double rms = sums.count > 0 ? std::sqrt(sums.squares / static_cast<double>(sums.count)) : 0;
  const double reach =
      rms > 0 ? std::min<double>(4 * rms, std::max(-sums.least, sums.greatest)) : 1;
  values.full_range = {-reach, reach};
  const std::int64_t lone =
      sum_up(backend, a.batch(), 0).count + sum_up(backend, b.batch(), 0).count - 2 * sums.count;
  values.heading =
      rms > 0 || lone > 0 ? fmt::format("B − A, rms {:.3g}", rms) : "B − A: no difference";
  if (lone > 0) values.heading += fmt::format("; {} valid in only one", lone);

  Picture labels = b;
  labels.quantity = labels.title = "labels";
  labels.tone = Tone::mask;
  labels.full_range = {0, 1};
  labels.shrinking.reset();
  labels.tints = tints;
  // Labels that A has and B blanks must show too.
  labels.marks = backend.allocate<Mark>(b.shape.samples());
  backend.fill(labels.marks.get(), 0, b.shape.samples());
  const auto counts =
      tally(backend, labels.marks.get(), reinterpret_cast<Note*>(tints.get()), b.shape.samples());
  labels.heading =
      fmt::format("labels: {} only A (red), {} only B (amber)",
                  counts[static_cast<int>(Tint::miss)], counts[static_cast<int>(Tint::false_flag)]);
  frame.panes.push_back({values});
  frame.panes.push_back({labels});
}

}  // namespace

std::vector<Picture> measured_planes(Frame& frame, Results& results, const Progress& progress) {
  std::vector<Picture> planes = results.planes(frame, progress);
  for (int plane = 0; const Picture& picture : planes)
    frame.censuses.push_back(census_of(frame, results, picture, plane++));
  if (frame.subject.until) frame.stage_ms = results.milliseconds_of(frame, *frame.subject.until);
  return planes;
}

void add_channels(Frame& frame, Results& results, const Progress& progress) {
  std::vector<Picture> planes = measured_planes(frame, results, progress);
  frame.panes = {{results.input(frame, planes.front())}};
  if (frame.subject.display.composite)
    planes = {composite_of(planes, frame.plan.history, frame.chosen_channel())};
  for (const Picture& picture : planes) frame.panes.push_back({picture});
}

void add_augmentations(Frame& frame, Results& results, const Progress& progress) {
  constexpr std::array kViewNames{"as it is", "rows reversed", "transposed",
                                  "transposed, rows reversed"};
  std::vector<Picture> pictures = blank_pictures(frame.plan);
  pictures.push_back(
      {.quantity = "labels", .title = "labels", .tone = Tone::mask, .full_range = Range{0, 1}});
  std::vector<Pane> panes(pictures.size() * kViews);
  for (int view = 0; view < kViews; ++view) {
    const bool cube = frame.plan.layouts.front().depth > 0;
    std::vector<Flow> flows =
        results.images(frame, cube ? frame.pipeline : with_view(frame.pipeline, view), progress);
    if (cube) flows.front().orient(std::array{view});
    std::optional<Flow> image = image_at(flows, frame.subject.focus.value_or(Point{}));
    if (!image) return;
    make_real(*image);
    for (int plane = 0; plane < std::ssize(pictures); ++plane) {
      Picture& picture = panes[plane * kViews + view].picture;
      picture = pictures[plane].filled(image->resolve(), plane % image->layout().planes);
      if (picture.tone == Tone::mask) picture.tint(results.backend(), picture.marks);
      picture.in_place = false;
      picture.axes[0].ruler = picture.axes[1].ruler = Ruler::none();
      picture.heading = plane == 0 ? fmt::format("{}: {}", view, kViewNames.at(view)) : "";
    }
  }
  frame.panes = std::move(panes);
}

void add_comparison(Frame& frame, Results& results, Results& pinned_results,
                    const Progress& progress) {
  if (!frame.subject.pinned) return;
  const int plane = frame.chosen_channel();
  const Picture b = measured_planes(frame, results, part_of(progress, 0, 0.5))[plane];

  Subject subject = frame.subject;
  subject.pipeline = *subject.pinned;
  subject.until.reset();
  subject.display.channel = b.title;
  subject.display.histograms = false;
  try {
    Frame pinned = pinned_results.begin(subject);
    const int its_plane = pinned.chosen_channel();
    const Picture a = pinned_results.planes(pinned, part_of(progress, 0.5, 1))[its_plane];
    frame.panes = {{compared(a, "A", census_of(pinned, pinned_results, a, its_plane))},
                   {compared(b, "B", frame.censuses[plane])}};
    if (a.shape == b.shape) add_differences(frame, results.backend(), a, b);
    if (a.shape != b.shape) frame.panes.back().picture.heading += "; its shape is not A's";
  } catch (const StageError& problem) {
    throw Error("The pinned pipeline cannot work here. {}", problem.what());
  }
}

}  // namespace rfiscope
