#include "stages/flagging/relabel.h"

#include <algorithm>

namespace rfiscope::stages {
namespace {

/// The file's own labels are not the flagger's doing.
void warn_of_excess(Flow& flow, const Batch& before, const Batch& after, bool replace) {
  const std::vector<MarkCounts> now = flow.backend().count_marks(Source(after));
  const auto most = [&](const MarkCounts& counts) {
    return 2 * std::int64_t{counts.labelled} > after.layout.samples() - counts.invalid;
  };
  if (std::ranges::none_of(now, most)) return;
  const std::vector<MarkCounts> earlier = flow.backend().count_marks(Source(before));
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (!most(now[i]) || (!replace && most(earlier[i]))) continue;
    flow.warn(
        "it labels more than half of a waterfall; if that is not all RFI, make it less sensitive.");
    return;
  }
}

}  // namespace

Parameter combine_parameter() {
  return {.key = "combine",
          .type = Type::choice,
          .initial = of("or"),
          .help = "Whether these labels add to the earlier ones or replace them.",
          .choices = {"or", "replace"}};
}

void relabel(Flow& flow, bool replace, const Buffer<Mark>& labels, const Buffer<Mark>& found) {
  History& history = flow.history();
  if (history.traits.painted && history.moved) {
    throw Error(
        "the edits cannot override it, since an earlier stage moves samples; put it before that.");
  }
  Backend& backend = flow.backend();
  const Batch before = flow.resolve();
  Batch after = before;
  const Grid grid{before.count, before.layout.shape};
  after.marks = backend.allocate<Mark>(grid.samples());
  const Buffer<Note> notes = flow.notes() ? backend.allocate<Note>(grid.samples()) : nullptr;
  backend.run(RelabelJob{grid, before.marks.get(), flow.notes().get(), labels.get(),
                         (found ? found : labels).get(), replace, after.marks.get(), notes.get()});
  if (!flow.rehearsing() && !history.moved) warn_of_excess(flow, before, after, replace);
  flow.replace(after);
  flow.set_notes(notes);
  history.flagged = true;
  history.unlabelled_by = nullptr;
}

}  // namespace rfiscope::stages
