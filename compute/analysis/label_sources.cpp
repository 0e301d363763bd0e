#include "analysis/label_sources.h"

#include <algorithm>

#include "primitives/sums.h"
#include "stages/blank.h"
#include "stages/flagging/relabel.h"
#include "stages/roles.h"

namespace rfiscope {

void LabelSources::add(Backend& backend, const Batch& waterfalls) {
  for (const auto& [labelled, invalid, zeros] :
       count_whole_images(backend, waterfalls, Zeros::labelled)) {
    const bool dead = labelled + invalid == waterfalls.layout.samples();
    counts_.at(dead ? 1 : 0)[0] += labelled - zeros;
    counts_.at(dead ? 1 : 0)[1] += zeros;
  }
}

std::optional<std::string> LabelSources::warning(const Pipeline& pipeline) const {
  const auto replaces = [](const Stage& stage) {
    return stage.enabled && stages::replaces_labels(stage);
  };
  if (blanks(pipeline, "labelled") || std::ranges::any_of(pipeline.stages, replaces))
    return std::nullopt;
  auto [live, dead] = counts_;
  if (blanks(pipeline, "dead")) dead = {};
  if (blanks(pipeline, "zeros") || blanks(pipeline, "labelled_zeros")) live[1] = dead[1] = 0;
  const std::int64_t false_ones = live[1] + dead[0] + dead[1];
  if (false_ones <= live[0]) return std::nullopt;
  const auto percent = [all = static_cast<double>(false_ones + live[0])](std::int64_t count) {
    return 100 * static_cast<double>(count) / all;
  };
  return fmt::format(
      "{:.0f}% of the labels are on wholly labelled waterfalls, as a dead antenna's are, and "
      "{:.0f}% more on zeros. That is not RFI; add blank with samples: [zeros, dead] as the first "
      "stage, and keep "
      "with max_invalid: 0.99.",
      percent(dead[0] + dead[1]), percent(live[1]));
}

void LabelSources::add_blanking(Pipeline& pipeline) {
  Stage blank = fresh_stage(stage_type("blank"), pipeline.stages);
  blank["samples"].words = {"zeros", "dead"};
  // `blank` goes first, before other stages change the zeros or cut up the waterfalls.
  pipeline.stages.insert(pipeline.stages.begin(), blank);
  if (last_enabled(pipeline, "keep")) return;
  Stage keep = fresh_stage(stage_type("keep"), pipeline.stages);
  keep["max_invalid"] = to_value(0.99);
  pipeline.stages.insert(pipeline.stages.begin() + usual_place(pipeline.stages, stage_type("keep")),
                         keep);
}

}  // namespace rfiscope
