#include "preview/drafter.h"

#include <algorithm>

#include "engine/device.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kDraftBatchBytes = 8 << 20;

/// Returns how many samples of one polarisation the pipeline gets through in some 15 ms.
std::int64_t samples_to_draft(const FrameSubject& subject) {
  constexpr std::int64_t kUsual = 1 << 19;
  const Waterfall& waterfall = *subject.waterfall;
  const auto is_slow = [](const Stage& stage) {
    return stage.enabled && stage.type->reach == judges_tile;
  };
  const int pols = subject.needs_siblings() ? waterfall.group.images() : 1;
  return kUsual / pols / (std::ranges::any_of(subject.pipeline.stages, is_slow) ? 2 : 1);
}

/// Returns at least `wanted` samples around the middle of the view, where a tile could lie.
Span span_around(Range view, int length, std::int64_t wanted, int multiple) {
  const auto count =
      static_cast<int>(std::min<std::int64_t>(length, round_up<std::int64_t>(wanted, multiple)));
  const int first = std::clamp(static_cast<int>(view.at(0.5) * length) - (count - multiple) / 2, 0,
                               length - count);
  return {first / multiple * multiple, count};
}

/// Takes as many channels as it can, so that the part's median is that of the whole band.
Region region_to_draft(const FrameSubject& subject, const Viewport& view, const Reach& reach) {
  constexpr std::int64_t kFewestTimes = 64;
  const Shape whole = subject.waterfall->whole->layout().shape;
  const std::int64_t samples = samples_to_draft(subject);
  const Span cols = span_around(view.cols, whole.cols, std::max(kFewestTimes, samples / whole.rows),
                                reach.cols.multiple);
  return {span_around(view.rows, whole.rows, divide_up<std::int64_t>(samples, cols.count),
                      reach.rows.multiple),
          cols};
}

Range shares_of(Span span, double length) {
  return {span.first / length, span.end() / length};
}

}  // namespace

const Pane* Draft::pane_for(const Frame& whole, int index) const {
  const Picture& picture = whole.panes[index].picture;
  const auto alike = [&](const Pane& pane) { return pane.picture.quantity == picture.quantity; };
  if (!picture.zooms || whole.subject.page != frame.subject.page) return nullptr;
  // Several panes may show one quantity, as A and B do.
  auto earlier = std::ranges::count_if(std::span(whole.panes).first(index), alike);
  for (const Pane& pane : frame.panes) {
    if (alike(pane) && earlier-- == 0) return &pane;
  }
  return nullptr;
}

Viewport Draft::place_of(const Pane& pane) const {
  const auto along = [&](int axis, Range stored) {
    return pane.picture.axes.at(axis).meaning.domain == AxisMeaning::Domain::stored ? stored
                                                                                    : Range{0, 1};
  };
  return {along(0, part.rows), along(1, part.cols)};
}

Drafter::Drafter()
    : backend_(make_backend(Device::cpu)), previewer_(*backend_, 8 * kDraftBatchBytes) {
  backend_->set_batch_bytes(kDraftBatchBytes);
}

bool Drafter::suits(const FrameSubject& subject) {
  return subject.shows_waterfall() && subject.page != Page::augmentations &&
         subject.page != Page::network && !subject.waterfall->group.cube &&
         subject.waterfall->whole->layout().samples() >= 2 * samples_to_draft(subject);
}

Draft Drafter::draft(FrameRequest request, const Progress& progress) {
  FrameSubject& subject = request.subject;
  const std::shared_ptr<const Waterfall> shown = subject.waterfall;
  const Shape whole = shown->whole->layout().shape;
  const PipelineReach reach = reach_of(subject.pipeline, *shown->whole, shown->batch.largest);
  // A stage that needs a whole axis may turn or flip it, which keeps only the middle in place.
  const Viewport around{reach.rows.whole ? Range{0, 1} : request.viewport.rows,
                        reach.cols.whole ? Range{0, 1} : request.viewport.cols};
  const Region region = region_to_draft(subject, around, reach);
  if (whole_.lock() != shown || region_ != region) {
    // As a tile, the part gets the random draws and the pooled flags of its place.
    const bool is_tile = (!reach.rows.whole || region.rows.count == whole.rows) &&
                         (!reach.cols.whole || region.cols.count == whole.cols);
    Observation& observation = observation_.of(*shown, progress);
    Waterfall part =
        is_tile ? shown->tile(observation, {whole, region, region})
                : shown->part(observation, shown->whole->part(region.corner(), region.shape()));
    part.whole = std::make_shared<const WaterfallGroup>(part.group);
    part_ = std::make_shared<const Waterfall>(std::move(part));
    whole_ = shown;
    region_ = region;
  }

  const Viewport place{shares_of(region.rows, whole.rows), shares_of(region.cols, whole.cols)};
  const auto pixels_along = [](int pixels, Range part, Range view) {
    return static_cast<int>(std::clamp(pixels * part.width() / view.width(), 1.0, 1e4));
  };
  request.pixels = {pixels_along(request.pixels.rows, place.rows, request.viewport.rows),
                    pixels_along(request.pixels.cols, place.cols, request.viewport.cols)};
  request.viewport = {};
  request.filled.reset();
  subject.waterfall = part_;
  subject.focus.reset();
  subject.pictures_only = true;
  subject.display.residual = subject.display.histograms = subject.display.profiles = false;
  Frame frame = previewer_.frame(request, progress);
  if (frame.one_patch) frame.panes.clear();
  return {std::move(frame), place};
}

}  // namespace rfiscope
