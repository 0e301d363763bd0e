#include "preview/network_page.h"

#include "preview/planes.h"
#include "primitives/labels.h"
#include "stages/roles.h"

namespace rfiscope {

void NetworkPage::predict(const Frame& frame, const PreviewRunner& runner,
                          std::vector<PipelineBatch> batches, const Progress& progress) {
  Backend& backend = runner.backend();
  const Waterfall& waterfall = *frame.subject.waterfall;
  if (frame.one_patch)
    throw Error(
        "The pipeline's images of this waterfall are too large to give to the network at once; "
        "make them smaller, or raise --memory.");
  const int in_place =
      labelling_stages_in_place(frame.pipeline, waterfall.group, waterfall.batch.largest);
  PipelineBatch labelled = runner.own_after(in_place);
  Inference inference(frame.subject.network.value(), Truth::training_labels,
                      waterfall.group.place());
  inference.add_labelled(labelled);
  for (double done = 0; PipelineBatch & waiting : batches) {
    PipelineBatch images = std::move(waiting);  // Frees each batch after its turn.
    const double share = done++ / static_cast<double>(batches.size());
    inference.add_images(images, in_place < labelling_stages(frame.pipeline),
                         part_of(progress, share, share));
  }

  const Shape shape = waterfall.layout().shape;
  std::vector<LabelInfo> truth(shape.samples());
  const std::vector<float> values =
      inference.finish(labelled.geometry.traces().front().origin.image, truth.data());
  truth_ = backend.upload(truth);
  const Batch predictions{
      {shape}, 1, backend.upload(values), backend.allocate<MaskBits>(shape.samples())};
  backend.run(MaskPredictionsJob{{1, shape}, truth_.get(), Planes(predictions)});
  // Without a chosen threshold, anything but probabilities has been refused.
  const bool all_probabilities =
      !frame.subject.network->threshold_chosen || std::ranges::all_of(values, [](float value) {
        return std::isnan(value) || is_probability(value);
      });
  input_ = input_picture(
      labelled.state.injected && labelled.state.features.empty() ? labelled : runner.own_after(0),
      frame.subject.display.part);
  const char* title = all_probabilities ? "probability" : "prediction";
  probability_ = Picture{.quantity = title,
                         .title = title,
                         .heading = fmt::format("{} of RFI, by {}", title,
                                                frame.subject.network->network.name()),
                         .tone = Picture::Tone::change,
                         .axes = input_.axes}
                     .filled(predictions, 0);
  if (all_probabilities) probability_.full_range = Range{0, 1};
}

void NetworkPage::add_to(Frame& frame, PreviewRunner& runner, const Progress& progress) {
  const FrameSubject& subject = frame.subject;
  if (!subject.network) return;
  std::vector<PipelineBatch> images =
      runner.images(frame, frame.pipeline, part_of(progress, 0, 0.3));
  Key key{subject.waterfall,
          subject.edits,
          subject.pipeline,
          subject.network->network,
          subject.network->threshold_chosen,
          subject.display.part};
  if (key != key_) {
    key_ = {};
    predict(frame, runner, std::move(images), part_of(progress, 0.3, 1));
    key_ = std::move(key);
  }
  frame.patches.clear();

  Backend& backend = runner.backend();
  const Buffer<LabelInfo> label_info = backend.allocate<LabelInfo>(input_.shape.samples());
  backend.run(ThresholdPredictionsJob{{1, input_.shape},
                                      probability_.values.get(),
                                      subject.network->threshold,
                                      truth_.get(),
                                      label_info.get()});
  PipelineBatch judged(backend, probability_.batch(), input_.shape);
  judged.label_info = label_info;
  frame.score.emplace().add(judged);

  Picture input = input_;
  input.tint(backend, probability_.masks, subject.shows_errors ? label_info : nullptr);
  input.heading = fmt::format(
      "{}: {}", subject.waterfall->title(subject.waterfall->pol),
      subject.shows_errors ? "hits white, misses red, false flags amber" : "labels in red");
  frame.panes = {{input}};
  if (subject.display.residual) frame.panes.push_back({runner.residual(frame)});
  frame.input_panes = static_cast<int>(frame.panes.size());
  frame.panes.push_back({probability_});
}

}  // namespace rfiscope
