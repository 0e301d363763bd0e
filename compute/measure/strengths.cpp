#include "measure/strengths.h"

#include "measure/sums.h"
#include "stages/flagging/residuals.h"

namespace rfiscope {

void measure_strengths(Flow& flow) {
  Backend& backend = flow.backend();
  const Grid whole{flow.count(), flow.shape()};
  if (tally(backend, flow.resolve().marks.get(), flow.notes().get(), whole.samples())[kTrue] == 0)
    return;
  const Buffer<Note> notes = backend.duplicate(flow.notes(), whole.samples());
  stages::for_each_scan(flow, {}, [&](stages::Residuals& residuals, std::int64_t start) {
    const Grid grid = residuals.grid();
    const Buffer<Mark> mask = backend.allocate<Mark>(grid.samples());
    backend.run(NotedJob{grid, whole, flow.resolve().marks.get() + start, notes.get() + start,
                         kTrue, mask.get()});
    const Buffer<Level> levels = residuals.levels(mask.get());
    backend.run(StrengthJob{grid, levels.get(), whole, notes.get() + start});
  });
  flow.set_notes(notes);
}

}  // namespace rfiscope
