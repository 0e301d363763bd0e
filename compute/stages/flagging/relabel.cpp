#include "stages/flagging/relabel.h"

#include <algorithm>

#include "primitives/grid.h"
#include "primitives/labels.h"
#include "primitives/sums.h"

namespace rfiscope::stages {
namespace {

/// Warns if over half of a waterfall is labelled, unless the labels it kept covered that much.
void warn_of_excess(PipelineBatch& batch, const Batch& before, const Batch& after, bool replace) {
  const std::vector<MaskCounts> now = count_masks_of(batch.backend(), {Source(after)});
  const auto most = [&](const MaskCounts& counts) {
    return 2 * std::int64_t{counts.labelled} > after.layout.samples() - counts.invalid;
  };
  if (std::ranges::none_of(now, most)) return;
  const std::vector<MaskCounts> earlier = count_masks_of(batch.backend(), {Source(before)});
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (!most(now[i]) || (!replace && most(earlier[i]))) continue;
    batch.warnings.emplace_back(
        "it labels more than half of a waterfall; if that is not all RFI, make it less sensitive.");
    return;
  }
}

}  // namespace

Parameter combine_parameter() {
  return {.key = "combine",
          .title = "Earlier labels",
          .type = Type::choice,
          .initial = to_value("or"),
          .help = "Whether these labels add to the earlier ones or replace them.",
          .choices = {"or", "replace"},
          .for_first_pass = true,
          .choice_titles = {"add to them", "replace them"}};
}

bool replaces_labels(const Stage& stage) {
  return std::ranges::count(stage.type->parameters, "combine", &Parameter::key) > 0 &&
         stage.word("combine") == "replace";
}

void relabel(PipelineBatch& batch, bool replace, const Buffer<MaskBits>& labels,
             const Buffer<MaskBits>& found) {
  PipelineState& state = batch.state;
  if (state.info.painted && state.moved) {
    throw Error(
        "the edits cannot override it, since an earlier stage moves samples; put it before that.");
  }
  Backend& backend = batch.backend();
  const Batch before = batch.pixels.resolve();
  Batch after = before;
  const Grid grid{before.count, before.layout.shape};
  after.masks = backend.allocate<MaskBits>(grid.samples());
  const Buffer<LabelInfo> label_info =
      batch.label_info ? backend.allocate<LabelInfo>(grid.samples()) : nullptr;
  backend.run(RelabelJob{grid, before.masks.get(), batch.label_info.get(), labels.get(),
                         (found ? found : labels).get(), replace, after.masks.get(),
                         label_info.get()});
  if (!batch.is_dry_run() && !state.moved) warn_of_excess(batch, before, after, replace);
  batch.pixels.replace(after);
  batch.label_info = label_info;
  state.flagged = true;
  state.unlabelled_by = nullptr;
}

}  // namespace rfiscope::stages
