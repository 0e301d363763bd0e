#include "stages/flagging/relabel.h"

namespace rfiscope::stages {
namespace {

void apply(const Stage& stage, Flow& flow) {
  require_amplitudes(flow);
  const Batch batch = flow.resolve();
  const Buffer<float> medians = flow.quantile({.midpoint = true});
  const Buffer<float> deviations = flow.quantile({.midpoint = true, .centres = medians.get()});
  const Buffer<Mark> found = flow.backend().allocate<Mark>(batch.count * batch.layout.samples());
  flow.backend().run(OutlierJob{.source = flow.source(),
                                .centres = medians.get(),
                                .spreads = deviations.get(),
                                .limit = static_cast<float>(stage.number("sigma")),
                                .marks = found.get()});
  relabel(flow, stage.word("combine") == "replace", found);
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
                     combine_parameter()},
      .apply = apply,
      .labels = true};
  return declaration;
}

}  // namespace rfiscope::stages
