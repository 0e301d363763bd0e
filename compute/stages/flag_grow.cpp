#include "stages/flagging/relabel.h"

namespace rfiscope::stages {
namespace {

void grow(const Stage& stage, Backend& backend, const Grid& grid, const Buffer<Mark>& marks) {
  const Buffer<int> scratch = backend.allocate<int>(grid.samples());
  for (const bool along_time : {true, false}) {
    const auto eta =
        static_cast<int>(std::lround(GrowJob::kWhole * stage["eta"].numbers[along_time ? 1 : 0]));
    if (eta > 0) backend.run(GrowJob{{grid, along_time}, eta, marks.get(), scratch.get()});
  }
}

void apply(const Stage& stage, Flow& flow) {
  Backend& backend = flow.backend();
  const Batch batch = flow.resolve();
  const Grid grid{batch.count, batch.layout.shape};
  flow.history().made_bytes += 6 * batch.layout.samples();
  const Buffer<Mark> labels = backend.duplicate(batch.marks, grid.samples());
  grow(stage, backend, grid, labels);
  Buffer<Mark> found;
  if (flow.notes()) {
    found = backend.allocate<Mark>(grid.samples());
    backend.run(NotedJob{grid, grid, batch.marks.get(), flow.notes().get(), kFound, found.get()});
    grow(stage, backend, grid, found);
  }
  relabel(flow, false, labels, found);
}

}  // namespace

const Declaration& flag_grow() {
  static const Declaration declaration{
      .name = "flag_grow",
      .help =
          "Widens labels and fills the gaps between them with the scale-invariant rank operator, "
          "along time and then along frequency. Invalid samples count neither way.",
      .parameters = {{.key = "eta",
                      .arity = Arity::pair,
                      .initial = {.numbers = {0.2, 0.2}},
                      .help = "A stretch is labelled if at most this share of it was not, to the "
                              "nearest 0.001. A "
                              "lone run of L samples gains L eta / (1 - eta) at each end.",
                      .range = {0, 0.9},
                      .usual = Range{0, 0.5},
                      .parts = {"channels", "times"}}},
      .apply = apply,
      .labels = true};
  return declaration;
}

}  // namespace rfiscope::stages
