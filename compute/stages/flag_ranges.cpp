#include "primitives/detection.h"
#include "stages/axes.h"
#include "stages/flagging/relabel.h"

namespace rfiscope::stages {
namespace {

void apply_flag_ranges(const Stage& stage, PipelineBatch& batch) {
  if (stage["ranges"].words.empty()) return;
  Backend& backend = batch.backend();
  const Grid grid{batch.count(), batch.shape()};
  std::vector<MaskBits> channels(std::int64_t{grid.images} * grid.shape.rows);
  for (int image = 0; const std::vector<int>& rows : rows_in_bands_of(stage, "ranges", batch)) {
    for (const int row : rows) channels[grid.row(image, {row, 0})] = kLabelled;
    ++image;
  }
  const Buffer<MaskBits> table = backend.upload(channels);
  const Buffer<MaskBits> found = backend.allocate<MaskBits>(grid.samples());
  backend.run(LabelChannelsJob{grid, table.get(), found.get()});
  relabel(batch, false, found);
}

}  // namespace

const StageType& flag_ranges() {
  static const StageType type{
      .name = "flag_ranges",
      .title = "Flag bands",
      .help = "Labels ranges of frequency at all times, whatever the data are.",
      .role = Role::refines_labels,
      .reach = any_tile,
      .parameters =
          {{.key = "ranges",
            .title = "Bands",
            .type = Type::band,
            .arity = Arity::list,
            .help = "Each is a range as --freq takes it, such as 137-138 (MHz) or 0-63ch, or "
                    "a built-in transmitter's name or first words, such as ORBCOMM, FM or GNSS."}},
      .apply = apply_flag_ranges,
      .is_safeguard = true};
  return type;
}

}  // namespace rfiscope::stages
