// The main flagger's keys. Its two methods are in stages/flagging.

#include "primitives/labels.h"
#include "stages/axes.h"
#include "stages/flagging/methods.h"
#include "stages/flagging/relabel.h"

namespace rfiscope::stages {
namespace {

bool uses_residuals(const Stage& stage) {
  return stage.word("method") == "residual";
}

Scope scope_of_flagger(const Stage& stage) {
  const bool pools = uses_residuals(stage) && stage.flag("pool");
  if (stage.flag("combine_pols")) return pools ? Scope::baseline_and_observation : Scope::baseline;
  return pools ? Scope::observation : Scope::image;
}

void warn_of_unused_keys(const Stage& stage, PipelineBatch& batch) {
  for (const Parameter& parameter : stage.type->parameters) {
    if (stage.uses(parameter) || stage[parameter.key] == parameter.initial) continue;
    batch.warnings.push_back(fmt::format("{} has no effect unless method is {}.", parameter.key,
                                         parameter.used_when->words.front()));
  }
}

void apply_flag_sumthreshold(const Stage& stage, PipelineBatch& batch) {
  require_amplitudes(batch);
  require_unturned(batch, "it");
  const bool combines_pols = stage.flag("combine_pols");
  if (combines_pols && batch.state.moved) {
    throw Error(
        "combine_pols needs whole waterfalls; put it before the stage that cuts, moves or drops "
        "samples.");
  }
  warn_of_unused_keys(stage, batch);
  const FoundLabels found = uses_residuals(stage) ? find_in_residuals(stage, batch)
                                                  : FoundLabels{find_in_amplitudes(stage, batch)};
  const int pols = batch.state.info.pols;
  for (const Buffer<MaskBits>& labels : {found.labels, found.unaided}) {
    if (labels && combines_pols && pols > 1)
      batch.backend().run(
          ShareLabelsJob{{batch.count() / pols, batch.shape()}, pols, labels.get()});
  }
  relabel(batch, replaces_labels(stage), found.labels, found.unaided);
}

Parameter only_for(const char* method, Parameter parameter) {
  parameter.used_when = {"method", {method}};
  return parameter;
}

Parameter line_test(const char* key, const char* title, double initial, const char* help) {
  return {.key = key,
          .title = title,
          .initial = to_value(initial),
          .help = help,
          .range = {0, 1000},
          .usual = Range{0, 20},
          .used_when = {{"method", {"amplitude"}}},
          .rare = true};
}

}  // namespace

const StageType& flag_sumthreshold() {
  static const StageType type{
      .name = "flag_sumthreshold",
      .title = "Find RFI",
      .help =
          "Labels samples, and runs of samples, that stand out from a fit of the sky or from a "
          "smooth background.",
      .role = Role::finds_rfi,
      .scope = scope_of_flagger,
      .reach = judges_tile,
      .parameters =
          {{.key = "method",
            .title = "Method",
            .type = Type::choice,
            .initial = to_value("amplitude"),
            .recommended = to_value("residual"),
            .help = "residual, which the flag preset uses, fits the complex sky and finds faint "
                    "RFI under it. amplitude is the classical SumThreshold, which is quicker but "
                    "needs a faint sky.",
            .choices = {"amplitude", "residual"},
            .for_first_pass = true,
            .choice_titles = {"on amplitudes", "after a sky fit"}},
           {.key = "sensitivity",
            .title = "Sensitivity",
            .initial = to_value(1.0),
            .help = "Divides every limit, so more finds more. At 1, a lone sample must stand out "
                    "by 6 sigma in amplitude, or have 12.5 times the noise power in a residual.",
            .range = {0.1, 100},
            .usual = Range{0.3, 3},
            .slider = Slider::logarithmic},
           only_for("residual",
                    {.key = "pool",
                     .title = "Pool baselines",
                     .type = Type::flag,
                     .initial = to_value(1.0),
                     .help = "Also labels, on every baseline, what the baselines show together. A "
                             "first pass reads up to 41 of them in each spectral window.",
                     .rare = true}),
           only_for("residual",
                    {.key = "protect",
                     .title = "Protected bands",
                     .type = Type::band,
                     .arity = Arity::list,
                     .help = "Ranges of frequency, such as a spectral line's, in which steady "
                             "emission is not labelled. Write them as for flag_ranges."}),
           only_for(
               "amplitude",
               {.key = "iterations",
                .title = "Passes",
                .type = Type::integer,
                .initial = to_value(3.0),
                .help = "How often it looks. Each look but the first takes away a background that "
                        "leaves out what the last one found.",
                .range = {1, 8},
                .rare = true}),
           only_for("amplitude", {.key = "longest",
                                  .title = "Longest",
                                  .type = Type::integer,
                                  .arity = Arity::pair,
                                  .initial = {.numbers = {8, 256}},
                                  .help = "Runs have 1, 2, 4... samples, up to this.",
                                  .range = {1, 256},
                                  .slider = Slider::logarithmic,
                                  .unit = "samples",
                                  .parts = {"channels", "times"},
                                  .rare = true}),
           only_for(
               "amplitude",
               {.key = "smoothing",
                .title = "Smoothing",
                .arity = Arity::pair,
                .initial = {.numbers = {4, 12}},
                .help = "The sigma of the Gaussian that makes the background. Less follows quicker "
                        "fringes, but hides wide RFI.",
                .range = {0.5, 256},
                .usual = Range{1, 32},
                .slider = Slider::logarithmic,
                .unit = "samples",
                .parts = {"channels", "times"},
                .rare = true}),
           only_for(
               "amplitude",
               {.key = "flatten",
                .title = "Follow bandpass",
                .type = Type::flag,
                .initial = to_value(1.0),
                .help =
                    "Lets the level and the noise follow the bandpass, in place of one number for "
                    "all channels.",
                .rare = true}),
           only_for(
               "amplitude",
               {.key = "bandpass_width",
                .title = "Bandpass width",
                .type = Type::integer,
                .initial = to_value(31.0),
                .help = "Of the running medians that flatten takes. Steady RFI over half as wide "
                        "counts as bandpass.",
                .range = {3, 4097},
                .usual = Range{3, 257},
                .slider = Slider::logarithmic,
                .unit = "channels",
                .rare = true}),
           line_test("channel_test", "Channel limit", 6,
                     "Labels a whole channel whose rms is this many deviations above its "
                     "neighbours'; 0 for never."),
           line_test("time_test", "Time limit", 5, "The same for a whole time step."),
           {.key = "combine_pols",
            .title = "All polarisations",
            .type = Type::flag,
            .initial = to_value(0.0),
            .recommended = to_value(1.0),
            .help = "Labels in all a baseline's selected polarisations what it finds in any."},
           combine_parameter()},
      .first_pass = pool_baselines,
      .samples_baselines = true,
      .apply = apply_flag_sumthreshold,
      .reads_weights = uses_residuals,
      .takes_ffts = uses_residuals};
  return type;
}

}  // namespace rfiscope::stages
