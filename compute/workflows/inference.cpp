#include "workflows/inference.h"

#include "stages/roles.h"
#include "workflows/image_locator.h"

namespace rfiscope {

Pipeline for_network(Pipeline pipeline, Truth truth) {
  const int labels_read_until = label_reading_stages(pipeline);
  pipeline = for_evaluation(std::move(pipeline));
  for (int index = 0; Stage & stage : pipeline.stages) {
    const bool is_read = index++ < labels_read_until;
    if (stage.type->role == Role::injects_rfi) {
      stage.enabled = stage.enabled && truth != Truth::none;
    } else if (stage.type->changes_labels()) {
      stage.enabled = stage.enabled && (is_read || truth == Truth::training_labels);
    }
  }
  return pipeline;
}

bool suits(const Pipeline& pipeline, const Network& network) {
  const auto transforms_of = [](Pipeline all) {
    std::erase_if(all.stages, [](const Stage& stage) {
      return !stage.enabled || stage.type->role != Role::transforms;
    });
    return all.stages;
  };
  return !network.pipeline() || transforms_of(pipeline) == transforms_of(*network.pipeline());
}

void require_network_input(const Layout& layout, const PipelineState& state) {
  if (layout.depth > 0) throw Error("A network does not take a cube; leave out --cube.");
  if (!state.has_stored_axes())
    throw Error(
        "After fft, the images' samples are not the waterfall's, so a network cannot flag those; "
        "switch fft off, or transform back.");
  if (layout.complex)
    throw Error("A network needs real images, and these are complex; add a channels stage.");
}

int labelling_stages_in_place(const Pipeline& pipeline, const WaterfallGroup& group,
                              Shape largest) {
  Pipeline in_place{pipeline.seed};
  PipelineBatch batch = PipelineBatch::dry_run(group.layout(), largest, group.info());
  for (int stage = 0; stage < labelling_stages(pipeline); ++stage) {
    batch = run_stage(pipeline, stage, batch).front();
    if (batch.state.moved) break;
    in_place.stages.push_back(pipeline.stages[stage]);
  }
  return labelling_stages(in_place);
}

void Inference::add_labelled(PipelineBatch waterfalls) {
  if (truth_ == Truth::none) return;
  Backend& backend = waterfalls.backend();
  const std::int64_t each = waterfalls.layout().samples();
  const Buffer<MaskBits> masks = waterfalls.pixels.resolve().masks;
  for (int i = 0; const ImageTrace& trace : waterfalls.geometry.traces()) {
    Canvas& canvas = canvases_[trace.origin.image];
    canvas.masks = backend.download(tail(masks, i * each), each);
    canvas.label_info = backend.download(tail(waterfalls.label_info, i * each), each);
    ++i;
  }
}

/// Only valid samples are checked: the others are left out of a network's loss, so may be anything.
void Inference::require_usable(float prediction) const {
  if (std::isnan(prediction))
    throw Error("A prediction of {} is NaN, where the data are valid.", use_.network.name());
  if (!use_.threshold_chosen && !is_probability(prediction))
    throw Error(
        "A prediction of {} is {:.3g}, which is not a probability; end the network in a sigmoid, "
        "or give a threshold, which for logits is 0.",
        use_.network.name(), prediction);
}

void Inference::stitch(std::optional<PredictionStitcher>& stitcher, std::span<const float> values,
                       const PipelineBatch& images, const ImageTrace& trace) const {
  if (!stitcher) stitcher.emplace(place_.held.shape());
  stitcher->add(values, images.shape(), ImageLocator(images, place_.whole).placing_of(trace),
                trace.origin.view,
                {-place_.held.rows.first, -place_.held.cols.first, {0, INT32_MAX}});
}

void Inference::add_images(PipelineBatch& images, bool labels_moved, const Progress& progress) {
  require_network_input(images.layout(), images.state);
  const auto take = [&](int image, const MaskBits* masks, std::span<float> values) {
    const ImageTrace trace = images.geometry.traces()[image];
    Canvas& canvas = canvases_[trace.origin.image];
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (masks[at] >= kInvalid) {
        values[at] = NAN;
      } else if (!is_probability(values[at])) {
        require_usable(values[at]);
      }
    }
    stitch(canvas.predictions, values, images, trace);
    if (!labels_moved || truth_ != Truth::training_labels) return;
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = masks[at] >= kInvalid ? NAN : static_cast<float>(masks[at]);
    stitch(canvas.moved_labels, values, images, trace);
  };
  use_.network.predict(images.backend(), images.pixels.resolve(), take, progress);
}

std::vector<float> Inference::finish(int waterfall, LabelInfo* label_info) {
  Canvas canvas = std::exchange(canvases_[waterfall], {});
  std::vector<float> predictions = canvas.predictions
                                       ? std::move(*canvas.predictions).result()
                                       : std::vector<float>(place_.held.shape().samples(), NAN);
  if (canvas.moved_labels) {
    std::ranges::transform(std::move(*canvas.moved_labels).result(), canvas.masks.begin(),
                           [](float share) { return share >= 0.5F ? kLabelled : 0; });
  }
  const bool from_labels = truth_ == Truth::training_labels;
  const LabelInfo kept = from_labels ? kStrengthBits : kStrengthBits | kPainted | kTrue;
  const LabelInfo of_label = from_labels ? kTrue : 0;
  // Local pointers let the compiler vectorise the loop.
  const std::span<const LabelInfo> before = canvas.label_info;
  const MaskBits* masks = canvas.masks.data();
  const float* values = predictions.data();
  for (std::size_t at = 0; at < before.size(); ++at) {
    const LabelInfo info = (before[at] & kept) | (masks[at] == kLabelled ? of_label : 0);
    label_info[at] = std::isnan(values[at]) ? (info & kPainted) | kUnscored : info;
  }
  return predictions;
}

}  // namespace rfiscope
