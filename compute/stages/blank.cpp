#include <algorithm>

#include "stages/stages.h"

namespace rfiscope::stages {
namespace {

void blank_by_content(Flow& flow, bool zeros, bool dead) {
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
  const auto blanks = [&](const char* kind) {
    return std::ranges::count(stage["samples"].words, kind) > 0;
  };
  if (blanks("zeros") || blanks("dead")) blank_by_content(flow, blanks("zeros"), blanks("dead"));
  if (!blanks("labelled")) return;
  flow.blank_labelled();
  flow.history().unlabelled_by = "blank";
}

}  // namespace

const Declaration& blank() {
  static const Declaration declaration{
      .name = "blank",
      .help = "Makes samples invalid, with the value 0 and no label.",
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
