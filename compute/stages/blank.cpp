#include "stages/stages.h"

namespace rfiscope::stages {
namespace {

void blank_by_content(Flow& flow, bool zeros, bool dead) {
  if (zeros && flow.history().logarithmic)
    flow.warn("after log10 it takes amplitudes of 1 for zeros; move it before stretch.");
  if (dead && flow.shape().samples() < flow.canvas().samples())
    flow.warn("it takes a patch that RFI fills for a dead antenna's; move it before patches.");
  flow.resolve();
  Buffer<MarkCounts> counts;
  if (dead) {
    counts = flow.backend().allocate<MarkCounts>(flow.count());
    flow.backend().run(CountJob{flow.source(), counts.get()});
  }
  flow.transform(flow.layout(), BlankJob{.zeros = zeros, .counts = counts.get()});
}

void apply(const Stage& stage, Flow& flow) {
  require_amplitudes(flow);
  const bool zeros = blanks(stage, "zeros");
  const bool dead = blanks(stage, "dead");
  if (zeros || dead) blank_by_content(flow, zeros, dead);
  if (!blanks(stage, "labelled")) return;
  flow.blank_labelled();
  flow.history().unlabelled_by = "blank";
}

}  // namespace

const Declaration& blank() {
  static const Declaration declaration{
      .name = "blank",
      .help = "Makes samples invalid, and takes their labels away.",
      .parameters = {{.key = "samples",
                      .type = Type::choice,
                      .arity = Arity::list,
                      .initial = of("labelled"),
                      .help = "Which: the labelled ones, exact zeros, or all those of an image "
                              "that is wholly labelled, since a dead antenna is not RFI.",
                      .choices = {"labelled", "zeros", "dead"}}},
      .apply = apply};
  return declaration;
}

}  // namespace rfiscope::stages
