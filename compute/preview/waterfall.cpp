#include "preview/waterfall.h"

#include <algorithm>

#include "core/host_memory.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

Buffer<std::uint8_t> host_copy(const Buffer<std::uint8_t>& bytes, std::int64_t count) {
  auto copy = std::reinterpret_pointer_cast<std::uint8_t>(allocate_host(count));
  std::copy_n(bytes.get(), count, copy.get());
  return copy;
}

}  // namespace

std::string Waterfall::name() const {
  const std::string& pol_name = group.pols[pol].name;
  return name_of(group) + (pol_name.empty() ? "" : " " + pol_name);
}

std::string Waterfall::title(int in_pol) const {
  const std::string& pol_name = group.pols[in_pol].name;
  return group_title + (pol_name.empty() ? "" : " " + pol_name);
}

Waterfall Waterfall::tile(Observation& observation, const Tile& place) const {
  return part(observation, tile_group(whole, place));
}

Waterfall Waterfall::part(Observation& observation, const WaterfallGroup& part) const {
  return {read_group(observation, part, has_siblings() ? std::nullopt : std::optional(pol), {},
                     ignore_progress, {.with_label_info = true}, {.with_weights = true}),
          part,
          pol,
          group_index,
          file,
          group_title,
          whole,
          first_passes,
          predictor,
          predictor ? predictor->of(part, pol) : PredictedWaterfall()};
}

PipelineBatch Waterfall::start(Backend& backend, const Edits& edits, bool with_siblings) const {
  WaterfallBatch painted = with_siblings ? batch : batch.only(pol);
  if (!edits.empty()) {
    const std::int64_t count = painted.samples.count * layout().samples();
    painted.samples.masks = host_copy(painted.samples.masks, count);
    painted.label_info = host_copy(painted.label_info, count);
    painted.paint(edits);
  }
  return start_batch(backend, painted);
}

void Waterfall::run(Backend& backend, const Edits& edits, const Pipeline& pipeline,
                    const BatchVisitor& visitor, const Progress& progress) const {
  PipelineBatch input = start(backend, edits, baseline_stages(pipeline) > 0);
  const int own = input.count() > 1 ? pol : 0;
  const auto pick_own = [&](PipelineBatch& images) {
    progress(0);
    const auto traces = images.geometry.traces();
    const auto [first, end] = std::ranges::equal_range(
        traces, own, {}, [](const ImageTrace& trace) { return trace.origin.image; });
    if (first == end) return;
    PipelineBatch part =
        images.slice(static_cast<int>(first - traces.begin()), static_cast<int>(end - first));
    visitor(part);
  };
  run_pipeline(first_passes->prepare(pipeline, backend, progress), std::move(input), pick_own);
}

Observation& OwnObservation::of(const Waterfall& waterfall, const Progress& progress) {
  if (opened_for_ != waterfall.first_passes) {
    observation_ =
        std::make_unique<Observation>(waterfall.first_passes->input(), part_of(progress, 0, 0));
    opened_for_ = waterfall.first_passes;
  }
  return *observation_;
}

Waterfall read_waterfall(Observation& observation, WaterfallId id, Shape shape, bool with_siblings,
                         const Progress& progress, std::shared_ptr<FirstPassCache> first_passes) {
  const WaterfallGroup& whole = observation.groups()[id.group];
  const WaterfallGroup part = whole.part({}, shape);
  if (!first_passes) first_passes = std::make_shared<FirstPassCache>(observation.input());
  return {read_group(observation, part, with_siblings ? std::nullopt : std::optional(id.pol), {},
                     progress, {.with_label_info = true}, {.with_weights = true}),
          part,
          id.pol,
          id.group,
          observation.name_of_files(whole),
          observation.title_of(whole),
          std::make_shared<const WaterfallGroup>(whole),
          std::move(first_passes)};
}

}  // namespace rfiscope
