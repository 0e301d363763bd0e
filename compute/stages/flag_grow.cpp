#include "primitives/labels.h"
#include "stages/flagging/relabel.h"

namespace rfiscope::stages {
namespace {

void grow(const Stage& stage, Backend& backend, const Grid& grid, const Buffer<MaskBits>& masks) {
  const Buffer<int> scratch = backend.allocate<int>(grid.samples());
  for (const bool along_time : {true, false}) {
    const auto eta =
        static_cast<int>(std::lround(GrowJob::kWhole * stage["eta"].numbers[along_time ? 1 : 0]));
    if (eta > 0) backend.run(GrowJob{{grid, along_time}, eta, masks.get(), scratch.get()});
  }
}

void apply_flag_grow(const Stage& stage, PipelineBatch& batch) {
  Backend& backend = batch.backend();
  const Batch resolved = batch.pixels.resolve();
  const Grid grid{resolved.count, resolved.layout.shape};
  batch.pixels.add_scratch_bytes(6 * resolved.layout.samples());
  const Buffer<MaskBits> labels = backend.duplicate(resolved.masks, grid.samples());
  grow(stage, backend, grid, labels);
  Buffer<MaskBits> found;
  if (batch.label_info) {
    found = backend.allocate<MaskBits>(grid.samples());
    backend.run(LabelsFromInfoJob{grid, grid, resolved.masks.get(), batch.label_info.get(), kFound,
                                  found.get()});
    grow(stage, backend, grid, found);
  }
  relabel(batch, false, labels, found);
}

}  // namespace

const StageType& flag_grow() {
  static const StageType type{
      .name = "flag_grow",
      .title = "Grow labels",
      .help =
          "Widens labels and fills the gaps between them with the scale-invariant rank operator, "
          "along time and then along frequency. Invalid samples count neither way.",
      .role = Role::refines_labels,
      .reach = judges_tile,
      .parameters = {{.key = "eta",
                      .title = "Growth",
                      .arity = Arity::pair,
                      .initial = {.numbers = {0.2, 0.2}},
                      .help = "A stretch is labelled if at most this share of it was not, to the "
                              "nearest 0.001. A "
                              "lone run of L samples gains L eta / (1 - eta) at each end.",
                      .range = {0, 0.9},
                      .usual = Range{0, 0.5},
                      .parts = {"channels", "times"}}},
      .apply = apply_flag_grow};
  return type;
}

}  // namespace rfiscope::stages
