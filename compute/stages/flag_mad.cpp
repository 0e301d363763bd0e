#include "stages/stages.h"

namespace rfiscope::stages {
namespace {

void apply(const Stage& stage, Flow& flow) {
  require_amplitudes(flow);
  Batch batch = flow.resolve();
  const Buffer<float> medians = flow.quantile({.midpoint = true});
  const Buffer<float> deviations = flow.quantile({.midpoint = true, .centres = medians.get()});
  batch.marks = flow.backend().allocate<Mark>(batch.count * batch.layout.shape.samples());
  flow.backend().run(OutlierJob{.source = flow.source(),
                                .centres = medians.get(),
                                .spreads = deviations.get(),
                                .limit = static_cast<float>(stage.number("sigma")),
                                .replace = stage.word("combine") == "replace",
                                .marks = batch.marks.get()});
  flow.replace(batch);
  flow.history().relabelled = true;
  flow.history().unlabelled_by = nullptr;
}

}  // namespace

const Declaration& flag_mad() {
  static const Declaration declaration{
      .name = "flag_mad",
      .help = "Labels samples whose amplitude is far from their image's median.",
      .parameters = {{.key = "sigma",
                      .initial = of(5.0),
                      .help = "How far, in median absolute deviations (with no factor of 1.4826). "
                              "Both medians average the two middle values.",
                      .range = {0, 1e6},
                      .usual = Range{1, 50},
                      .slider = Slider::logarithmic},
                     {.key = "combine",
                      .type = Type::choice,
                      .initial = of("or"),
                      .help = "Whether these labels add to the earlier ones or replace them.",
                      .choices = {"or", "replace"}}},
      .apply = apply};
  return declaration;
}

}  // namespace rfiscope::stages
