#include "analysis/strengths.h"

#include "primitives/labels.h"
#include "primitives/sums.h"
#include "stages/flagging/amplitude_residuals.h"

namespace rfiscope {

void measure_strengths(PipelineBatch& batch) {
  Backend& backend = batch.backend();
  const Grid whole{batch.count(), batch.shape()};
  if (tally(backend, batch.pixels.resolve().masks.get(), batch.label_info.get(),
            whole.samples())[kTrue] == 0)
    return;
  const Buffer<LabelInfo> label_info = backend.duplicate(batch.label_info, whole.samples());
  stages::for_each_scan(batch, {}, [&](stages::AmplitudeResiduals& residuals, std::int64_t start) {
    const Grid grid = residuals.grid();
    const Buffer<MaskBits> mask = backend.allocate<MaskBits>(grid.samples());
    backend.run(LabelsFromInfoJob{grid, whole, batch.pixels.resolve().masks.get() + start,
                                  label_info.get() + start, kTrue, mask.get()});
    const Buffer<Level> levels = residuals.levels(mask.get());
    backend.run(StrengthJob{grid, levels.get(), whole, label_info.get() + start});
  });
  batch.label_info = label_info;
}

}  // namespace rfiscope
