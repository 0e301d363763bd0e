#include "stages/flagging/relabel.h"
#include "stages/whole_quantiles.h"

namespace rfiscope::stages {
namespace {

void apply_flag_mad(const Stage& stage, PipelineBatch& batch) {
  require_amplitudes(batch);
  const Batch resolved = batch.pixels.resolve();
  const auto [medians, deviations] = medians_and_deviations(batch);
  const Buffer<MaskBits> found =
      batch.backend().allocate<MaskBits>(resolved.count * resolved.layout.samples());
  batch.backend().run(OutlierJob{.source = batch.pixels.source(),
                                 .centres = medians.get(),
                                 .spreads = deviations.get(),
                                 .limit = static_cast<float>(stage.number("sigma")),
                                 .masks = found.get()});
  relabel(batch, replaces_labels(stage), found);
}

}  // namespace

const StageType& flag_mad() {
  static const StageType type{
      .name = "flag_mad",
      .title = "Flag outliers",
      .help = "Labels samples whose amplitude is far from their image's median.",
      .role = Role::finds_rfi,
      .reach = any_tile,
      .parameters = {{.key = "sigma",
                      .title = "Threshold",
                      .initial = to_value(5.0),
                      .help = "How far, in median absolute deviations (with no factor of 1.4826). "
                              "Both medians average the two middle values.",
                      .range = {0, 1e6},
                      .usual = Range{1, 50},
                      .slider = Slider::logarithmic},
                     combine_parameter()},
      .apply = apply_flag_mad};
  return type;
}

}  // namespace rfiscope::stages
